package dataset

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mirror/mirror/answer"
)

// jsonl is a test of JSON Lines, in which ' stands for ".
func jsonl(content string, c test) test {
	c.name = "a.jsonl"
	c.content = strings.ReplaceAll(content, "'", `"`)
	return c
}

func csv(content string, c test) test {
	c.name = "a.csv"
	c.content = content
	return c
}

const xy = "q\n\nA. x\nB. y"

func TestOptions(t *testing.T) {
	for _, c := range []test{
		csv(",Question,A,B,Answer\n0,q,x,y,B\n1,q,x,y,(a)\n2,q,x,y,Y\n", test{
			opt: eval, items: xy + "=B|" + xy + "=A|" + xy + "=B",
		}),
		csv("question,Option A,option_b,OPTION C,correct\nq,x,y,,option_b\nq,x,,z,C. z\n", test{
			opt: eval, items: xy + "=B|q\n\nA. x\nC. z=C",
		}),
		csv("question,choice0,choice1,label\nq,x,y,1\n", test{items: xy + "=B", note: "so that 0 is A"}),
		csv("question,choices\nq,\"['x', \"\"y\"\"]\"\nq,['x' 'y']\nq,x | y\nq,\"A) x\nB) y\"\n", test{
			items: strings.Repeat("|"+xy+"=", 4)[1:],
		}),
		csv("question,options\nq,(A) x (B) y\nq,\"a ) x , b ) y\"\n", test{items: xy + "=|" + xy + "="}),
		csv("stem,A,B\nq,x,y\n", test{opt: Options{QuestionColumn: "stem"}, items: xy + "="}),
		jsonl(`{'question':'q','choices':{'text':['x','y'],'label':['1','2']},'answerKey':'2'}`+
			`{'question':'q','choices':[{'label':'A','text':'x'},{'label':'B','text':'y'}],'answerKey':'A'}`,
			test{opt: eval, items: xy + "=B|" + xy + "=A"}),
		jsonl(`{'question':'q','options':{'A':'x','B':'y'},'answer':'y'}{'question':'r','answer':'7'}`, test{
			items: xy + "=B|r=7",
		}),
		jsonl(`{'question':'q','options':['x','y'],'answer':'C'}`, test{
			opt: eval, err: `line 1: cannot read the known answer "C" in "answer" as one of the options`,
		}),
		jsonl(`{'question':'q','options':['x','y'],'label':-1}`, test{
			items: xy + "=", note: "answered but not scored",
		}),

		// These are asked as they always were.
		csv("question,a,b,answer\n3+4?,3,4,7\n5+1?,5,1,6\n", test{opt: eval, items: "3+4?=7|5+1?=6"}),
		csv("question,answer1,answer2\nq,x,y\n", test{items: "q="}),
		jsonl(`{'question':'q (A) x (B) y','choices':['x','y'],'answer':'B'}`, test{items: "q (A) x (B) y=B"}),
		jsonl(`{'question':'q','choices':['x','y'],'answer':'y'}`, test{
			opt: Options{Format: answer.Format{Choices: []string{"x", "y"}}}, items: "q=y",
		}),
		jsonl(`{'question':'q','choices':[1,2],'answer':7}`, test{
			opt: Options{Format: answer.Format{Kind: answer.Number}}, items: "q=7",
		}),
		jsonl(`{'question':'q','choices':['x','y'],'answer':0}`, test{
			opt: Options{Template: "{question} {choices}"}, items: `q ["x","y"]=0`, note: "--answer-index",
		}),
	} {
		c.run(t)
	}
}

func TestIndexes(t *testing.T) {
	rows := func(options string, answers ...string) (content string) {
		for _, a := range answers {
			content += `{'question':'q','choices':` + options + `,'answer':` + a + "}\n"
		}
		return content
	}
	const (
		words   = `['x','y']`
		numbers = `[2,1,0]`
		digits  = "q\n\nA. 2\nB. 1\nC. 0"
	)
	for _, c := range []test{
		jsonl(rows(words, "1", "0"), test{opt: eval, items: xy + "=B|" + xy + "=A", note: "so that 0 is A"}),
		jsonl(rows(words, "'1'", "2.0"), test{opt: eval, items: xy + "=A|" + xy + "=B", note: "so that 1 is A"}),
		jsonl(rows(words, "1", "1", "0"), test{opt: Options{Limit: 1}, items: xy + "=B", note: "so that 0 is A"}),
		jsonl(rows(words, "1", "1"), test{err: "whether they start at 0 or 1; pass --answer-index"}),
		jsonl(rows(words, "0", "2"), test{err: "--answer-index"}),
		jsonl(rows(words, "1"), test{opt: Options{AnswerIndex: "1"}, items: xy + "=A"}),
		jsonl(rows(numbers, "0"), test{err: "may be an option's text or its index"}),
		jsonl(rows(numbers, "0"), test{opt: Options{AnswerIndex: "none"}, items: digits + "=C"}),
		jsonl(rows(`[12,1]`, "12", "1"), test{items: "q\n\nA. 12\nB. 1=A|q\n\nA. 12\nB. 1=B"}),
		jsonl(rows(words, "1"), test{opt: Options{AnswerIndex: "0", Template: "{question}"}, items: "q=y"}),
		csv("text,label\nq,1\n", test{
			opt:   Options{AnswerIndex: "0", Format: answer.Format{Choices: []string{"bad", "good"}}},
			items: "q=good",
		}),
	} {
		c.run(t)
	}
}

func TestPassages(t *testing.T) {
	for _, c := range []test{
		csv("Body,Question,Answer\nsome text,q,1\n,q,2\n", test{items: "some text\n\nq=1|q=2"}),
		csv("question,passage,A,B\nq,some text,x,y\n", test{items: "some text\n\n" + xy + "="}),
		jsonl(`{'question':'q','contexts':['one','two']}`, test{items: "one\n\ntwo\n\nq="}),
		csv("question,context\nsome text. q,some text.\nq,4096\n", test{items: "some text. q=|q="}),
		csv("title,body\nq,some text\n", test{opt: Options{QuestionColumn: "title"}, items: "q="}),
		csv("question,context\nq,some text\n", test{opt: Options{Template: "{question}"}, items: "q="}),
	} {
		c.run(t)
	}
}

func TestShownNote(t *testing.T) {
	for _, c := range [][2]string{
		{"id,userId,day,n,question,answer,mirror_votes\nab,cd,2021-01-02,3,q,yes,yes (4)\n", ""},
		{"question,hint,topic\nq,think of birds,biology\n", `the model sees "question" but not "hint", "topic"`},
		{"context,question,A,B\nsome text,q,x,y\n", `the model sees "context", "question", "A", "B";`},
	} {
		content := c[0]
		want := c[1]
		s, err := open(t, "a.csv", content, Options{})
		if err != nil || !strings.Contains(s.ShownNote, want) || want == "" && s.ShownNote != "" {
			t.Errorf("%q: got %+v, %v; want %q", content, s, err, want)
		}
	}
}

func first(t *testing.T, c test) (item Item) {
	t.Helper()
	s, err := open(t, c.name, c.content, c.opt)
	if err == nil {
		for item, err = range s.Items() {
			break
		}
	}
	if err != nil {
		t.Fatalf("%q: %v", c.content, err)
	}
	return item
}

func TestAcceptedAnswers(t *testing.T) {
	for _, c := range []test{
		jsonl(`{'question':'q','answer':['carbon dioxide','CO2','Carbon Dioxide']}`, test{items: "carbon dioxide|CO2"}),
		jsonl(`{'question':'q','answers':{'text':['Paris','in Paris'],'answer_start':[3,0]}}`, test{
			items: "Paris|in Paris",
		}),
		jsonl(`{'question':'q','answer':{'value':'Paris','aliases':['Lutetia']}}`, test{items: "Paris|Lutetia"}),
		jsonl(`{'question':'q','answer':[18]}`, test{items: "18"}),
		jsonl(`{'question':'q','answer':[3,1]}`, test{items: "[3,1]"}),
		jsonl(`{'question':'q','answer':['b','a']}`, test{
			opt: Options{Format: answer.Format{Kind: answer.JSON}}, items: `["b","a"]`,
		}),
		jsonl(`{'question':'q','answer':['many','8']}`, test{
			opt: Options{Format: answer.Format{Kind: answer.Number}}, items: "8",
		}),
		jsonl(`{'question':'q','answer':'[\'b\', \'a\']'}`, test{items: `["b","a"]`}),
		csv("question,answer\nq,\"['Paris', 'Lutetia']\"\n", test{items: "Paris|Lutetia"}),
		csv("question,answer,aliases\nq,Paris,Lutetia; Paname\n", test{items: "Paris|Lutetia|Paname"}),
	} {
		c.opt.NeedKnown = true
		c.opt.Infer = true
		item := first(t, c)
		if got := strings.Join(append([]string{item.Known.Text}, item.Aliases...), "|"); got != c.items {
			t.Errorf("%s: got %q; want %q", c.content, got, c.items)
		}
	}
}

func TestIntervalIsNoListOfAnswers(t *testing.T) {
	csv("question,answer\n"+strings.Repeat("q,1\n", sampleRows)+"q,\"[0,1]\"\n", test{
		opt: Options{Format: answer.Format{Kind: answer.Math}}, items: strings.Repeat("q=1|", sampleRows) + "q=[0,1]",
	}).run(t)
}

func TestChat(t *testing.T) {
	const want = `[{"content":"s","role":"system"},{"content":"q","role":"user"}] q=12`
	for _, c := range []test{
		jsonl(`{'messages':[{'role':'system','content':'s'},{'role':'user','content':'q','name':null},`+
			`{'role':'assistant','content':'12','weight':1}]}`, test{items: want}),
		jsonl(`[{'role':'system','content':'s'},{'role':'user','content':'q'},`+
			`{'role':'assistant','content':'12'}]`, test{items: want}),
		jsonl(`{'system':'s','conversations':[{'from':'human','value':'q'},`+
			`{'from':'gpt','value':'Three of them cost 4 each, so the answer is 12.'}]}`, test{items: want}),
		jsonl(`{'prompt':[{'role':'System','content':'s'},`+
			`{'role':'user','content':[{'type':'text','text':'q'}]}],'answer':12}`, test{items: want}),
		csv(`messages,answer`+"\n"+`"[{""role"":""system"",""content"":""s""},`+
			`{""role"":""user"",""content"":""q""}]",12`, test{
			items: want,
		}),
		jsonl(`{'tools':[{}],'messages':[{'role':'user','content':'q'},`+
			`{'role':'assistant','content':null,'tool_calls':[{'function':{'name':'f','arguments':'{\'n\': 1.0}'}}]}]}`,
			test{items: `[{"content":"q","role":"user"}] q=[{"arguments":{"n":1},"name":"f"}]`}),
	} {
		c.opt = eval
		item := first(t, c)
		got := toJSON(item.Question.Messages) + " " + item.Question.Text() + "=" + item.Known.Text
		if got != c.items {
			t.Errorf("%s:\n got %s\nwant %s", c.content, got, c.items)
		}
	}
	const asked = `{'messages':[{'role':'user','content':'q'}]}`
	for _, c := range []test{
		jsonl(asked, test{items: "q="}),
		jsonl(asked, test{opt: eval, err: "has no known answers"}),
		jsonl(asked+`{'messages':[{'role':'system','content':'s'}]}`, test{
			items: "q=|=", note: "no question from the user",
		}),
		jsonl(`{'messages':[{'role':'narrator','content':'q'}]}`, test{err: `message 1 has the role "narrator"`}),
		jsonl(`{'messages':[{'content':'s'},{'role':'user','content':'q'}]}`, test{err: `message 1 has the role ""`}),
		jsonl(`{'messages':[{'role':'system','content':null},{'role':' User ','content':'q'}]}`, test{items: "q="}),
		jsonl(`{'label':'good','messages':[{'role':'user','content':'q'},{'role':'assistant','content':'r'}]}`, test{
			items: "q=good", note: "to have it judged, use --template",
		}),
		jsonl(asked, test{opt: Options{Template: "Judge {messages}"}, items: `Judge [{"role":"user","content":"q"}]=`}),
	} {
		c.run(t)
	}
}

func TestNoHeader(t *testing.T) {
	const content = "Which one?,x,y,B\nWhich two?,x,y,A\n"
	named := Options{}
	named.Dialect.Columns = []string{"question", "A", "B", "answer"}
	for _, c := range []test{
		csv(content, test{err: "name its columns with --columns"}),
		csv(content, test{opt: Options{Template: "{text}"}, err: "name its columns with --columns"}),
		csv("Why?\n", test{err: "--columns"}),
		csv(content, test{opt: named, items: "Which one?\n\nA. x\nB. y=B|Which two?\n\nA. x\nB. y=A"}),
	} {
		c.run(t)
	}
}

func TestOnlyKnown(t *testing.T) {
	opt := Options{NeedKnown: true, OnlyKnown: true}
	csv("id,question,answer\n1,a,\n2,b,1\n3,,\n4,d,2\n", test{
		opt:   opt,
		items: "b=1|d=2",
		note:  `2 of 4 rows have a known answer in "answer", and only they are used`,
	}).run(t)
	csv("question,answer\na,\n", test{opt: opt, err: "holds no known answers"}).run(t)
}

func TestKnownRecords(t *testing.T) {
	opt := Options{NeedKnown: true, Infer: true, Format: answer.Format{Schema: json.RawMessage(`{
		"type": "object", "required": ["summary", "total"],
		"$defs": {"Place": {"type": "object", "properties": {"zip": {"type": "string"}}}},
		"properties": {
			"summary": {"type": "string"}, "total": {"type": "number"}, "paid": {"type": "boolean"},
			"label": {"enum": ["Bill", "Quote"]},
			"due": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
			"tags": {"type": "array", "items": {"enum": ["late", "big"]}}, "place": {"$ref": "#/$defs/Place"}
		}}`)}}
	const fields = "for the known values of those fields"
	for _, c := range []test{
		jsonl(`{'text':'q','answer':{'total':1.50}}`, test{items: `q={"total":1.5}`}),
		jsonl(`{'text':'q','label':{'total':2},'paid':true}`, test{items: `q={"total":2}`}),
		jsonl(`{'text':'q','answer':{'total':'many'}}`, test{err: "as JSON that follows the schema"}),
		csv("text;Total;paid;label;due;tags;place.zip\n"+
			"q;1.234,50 €;Yes;bill;25.12.2021;Late, big;007\nq;2.000;;;;none;\n", test{
			items: `q={"due":"2021-12-25","label":"Bill","paid":true,"place":{"zip":"007"},` +
				`"tags":["late","big"],"total":1234.5}|q={"due":null,"tags":[],"total":2000}`,
			note: fields,
		}),
		csv("text,total\nq,1\nq,many\n", test{
			err: `line 3: cannot read the known answer "many" in "total" as kind number`,
		}),
		csv("text,total\nq,1\nq,\n", test{err: `line 3: no known answer in "total"`}),
	} {
		c.opt = opt
		c.run(t)
	}
}

func TestKnownSetsAndRatings(t *testing.T) {
	set := eval
	set.Format = answer.Format{Multi: true, Choices: []string{"late", "too big", "rude"}}
	for _, typed := range []string{
		"late, rude", "Rude;LATE", "late | rude", "late\nrude", "late, rude,",
		"late and rude", "late / rude", "late rude",
		`[""rude"", ""late""]`, "['rude', 'late']", "['rude' 'late']", "[late, rude]", "{'rude', 'late'}",
	} {
		csv("text,tags\nq,\""+typed+"\"\n", test{opt: set, items: `q=["late","rude"]`}).run(t)
	}
	indexed := set
	indexed.AnswerIndex = "0"
	scale := Options{NeedKnown: true, Infer: true, Format: answer.Format{Scale: "1-5"}}
	for _, c := range []test{
		csv("text,labels\nq,none\nq,[]\nq,Too Big\n", test{opt: set, items: `q=[]|q=[]|q=["too big"]`}),
		csv("text,labels\nq,\"late, lost\"\n", test{
			opt: set, err: `line 2: cannot read the known answer "late, lost" in "labels" as some of`,
		}),
		jsonl(`{'text':'q','labels':[2,0]}{'text':'q','labels':'1'}`, test{
			opt: indexed, items: `q=["late","rude"]|q=["too big"]`,
		}),
		jsonl(`{'text':'q','labels':['R\u0026D']}`, test{
			opt:   Options{Format: answer.Format{Multi: true, Choices: []string{"R&D", "HR"}}},
			items: `q=["R&D"]`,
		}),
		csv("text;rating\nq;4\nq;4/5\nq;4,0\nq;4 stars\nq;4 out of 5\n", test{
			opt: scale, items: "q=4|q=4|q=4|q=4|q=4",
		}),
		csv("text,rating\nq,7\n", test{opt: scale, err: "as a rating on the scale 1-5"}),
	} {
		c.run(t)
	}
}
