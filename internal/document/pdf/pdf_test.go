package pdf

import (
	"bytes"
	"image/color"
	"image/jpeg"
	"strings"
	"testing"
)

// twoPages has a black first page, and a second that is half covered by a see-through black.
const twoPages = `%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R 5 0 R] /Count 2 /MediaBox [0 0 100 10] >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /Contents 4 0 R >> endobj
4 0 obj << /Length 15 >> stream
0 0 100 10 re f
endstream endobj
5 0 obj << /Type /Page /Parent 2 0 R /Contents 6 0 R
  /Resources << /ExtGState << /G << /ca 0.5 /BM /Darken >> >> >> >> endobj
6 0 obj << /Length 20 >> stream
/G gs 0 0 50 10 re f
endstream endobj
trailer << /Root 1 0 R >>`

func TestDraw(t *testing.T) {
	for index, want := range [][2]int{{0, 0}, {128, 255}} {
		page, err := Draw(t.Context(), []byte(twoPages), index)
		if err != nil || page.Of != 2 {
			t.Fatalf("page %d of %d: %v", index+1, page.Of, err)
		}
		picture, err := jpeg.Decode(bytes.NewReader(page.JPEG))
		if err != nil {
			t.Fatal(err)
		}
		for side, x := range []int{maxWidth / 4, maxWidth * 3 / 4} {
			got := int(color.GrayModel.Convert(picture.At(x, 50)).(color.Gray).Y)
			if got < want[side]-4 || got > want[side]+4 {
				t.Errorf("page %d has the grey %d at %d, want %d", index+1, got, x, want[side])
			}
		}
	}
}

func TestDrawRefuses(t *testing.T) {
	for content, want := range map[string]string{twoPages: "no page 3", "%PDF-1.4 and no more": "damaged"} {
		_, err := Draw(t.Context(), []byte(content), 2)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
