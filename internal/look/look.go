// Package look holds the stylesheet that the project's pages share.
package look

import _ "embed" // for CSS

// CSS styles plain HTML, light or dark as the reader prefers, and loads
// nothing. Its colours are custom properties, such as --accent and --series-1.
// It adds these classes:
//
//	masthead, brand     the strip at the top, and the name in it
//	card                a panel
//	columns             panels side by side where there is room
//	stats               a <dl> of headline figures, each in a <div>
//	badge               a short label; with good, warn or bad for its tone
//	note                a warning; with bad for an error
//	bar                 a track whose child's width shows a share
//	scroll              lets a wide table scroll by itself
//	num, best           a cell of figures; the best of its column
//	muted, verbatim     lesser text; a model's text, with its line breaks
//
//go:embed look.css
var CSS string
