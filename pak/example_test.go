package pak_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/abuild/abuild/pak"
)

func Example() {
	var file bytes.Buffer
	entries := []pak.Entry{
		{Name: "intro.txt", Type: "raw", References: []pak.Reference{{Name: "outro.txt", Mode: pak.Lazy}}},
		{Name: "outro.txt", Type: "raw"},
	}
	if err := pak.Write(&file, pak.Options{Platform: "desktop"}, entries, [][]byte{[]byte("Hello\n"), []byte("Bye\n")}); err != nil {
		log.Fatal(err)
	}

	r, err := pak.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		log.Fatal(err)
	}
	intro, err := r.Find(pak.IDOf("intro.txt"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(intro, "needs", intro.References[0], "and is:")
	if err := r.Copy(context.Background(), os.Stdout, intro); err != nil {
		log.Fatal(err)
	}
	// Output:
	// intro.txt needs outro.txt and is:
	// Hello
}
