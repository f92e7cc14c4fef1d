package answer_test

import (
	"fmt"
	"log"

	"github.com/mirror/mirror/answer"
)

func Example() {
	r, err := answer.NewReader(answer.Format{})
	if err != nil {
		log.Fatal(err)
	}
	for _, reply := range []string{
		"So the answer is 3 1/4 cups.",
		`<think>Is it 3?</think> \boxed{\frac{13}{4}}`,
		"She needs 3.25 cups for the 2 cakes.",
		"So the answer is unknown.",
	} {
		a, ok := r.Read("How much flour do 2 cakes need?", reply)
		fmt.Printf("%q %v\n", a.Text, ok)
	}
	// Output:
	// "3.25" true
	// "3.25" true
	// "3.25" true
	// "" false
}

func ExampleFormat_choices() {
	r, err := answer.NewReader(answer.Format{Choices: []string{"spam", "not spam"}})
	if err != nil {
		log.Fatal(err)
	}
	a, _ := r.Read("", "It comes from a colleague, so it isn't **Spam**.")
	fmt.Println(a.Text)
	// Output: not spam
}

func ExampleReader_Known() {
	r, err := answer.NewReader(answer.Format{Kind: answer.Math})
	if err != nil {
		log.Fatal(err)
	}
	known, err := r.Known("", `2\sqrt{2}`)
	if err != nil {
		log.Fatal(err)
	}
	a, _ := r.Read("", `So the answer is $\sqrt{8}$.`)
	fmt.Println(a.Text, answer.Compare(a, known) == answer.Same)
	// Output: \sqrt{8} true
}

func ExampleCompare() {
	r, err := answer.NewReader(answer.Format{})
	if err != nil {
		log.Fatal(err)
	}
	dose, _ := r.Read("", "So the answer is 5 mg.")
	for _, reply := range []string{"Answer: 5.0 milligrams", "Answer: 5 mcg"} {
		other, _ := r.Read("", reply)
		fmt.Println(other.WithUnit(), answer.Compare(dose, other) == answer.Same)
	}
	// Output:
	// 5 milligrams true
	// 5 mcg false
}

func ExampleInfer() {
	fmt.Println(answer.Infer([]string{"18", "$2.50", "9 * 2 = 18\n#### 18"}))
	// Output: number
}
