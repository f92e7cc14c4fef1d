package stats

import "testing"

func TestConfusion(t *testing.T) {
	var c Confusion
	for _, row := range [][2]string{{"a", "a"}, {"a", "a"}, {"a", "b"}, {"a", "b"}, {"b", "b"}, {"c", ""}} {
		c.Add(row[0], row[1])
	}
	c.AddSet([]string{"a", "b"}, []string{"a", "d", "e"})
	c.AddSet(nil, nil)
	of := func(k, n int) *Interval { return new(Proportion(k, n)) }
	same(t, c.Classes(), []Class{
		{"c", 1, 0, 0, nil, of(0, 1), 0},
		{"d", 0, 1, 0, of(0, 1), nil, 0},
		{"e", 0, 1, 0, of(0, 1), nil, 0},
		{"b", 2, 3, 1, of(1, 3), of(1, 2), 0.4},
		{"a", 5, 3, 3, of(3, 3), of(3, 5), 0.75},
	})
	same(t, c.Commonest(4), []Mistake{
		{Mixup{"a", "b"}, 2, 2},
		{Mixup{"", "d"}, 1, 1},
		{Mixup{"", "e"}, 1, 1},
		{Mixup{"b", ""}, 1, 1},
	})
}
