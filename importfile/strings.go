package importfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"io"
	"regexp"
	"strconv"
)

// sharedStrings is a workbook's table of texts, which can be larger than memory should be.
type sharedStrings struct {
	// texts has each one, and after it a byte that is 1 if it is struck through.
	texts *io.SectionReader
	// offsets has where each text starts, and then where the last ends.
	offsets *io.SectionReader
}

const offsetBytes = 4

func (u *upload) readSharedStrings(x *xmlPart) (s sharedStrings, _ error) {
	texts, offsets := u.newSpool(), u.newSpool()
	var text, offset []byte
	add := func(text []byte) {
		_, textErr := texts.Write(text)
		offset = binary.LittleEndian.AppendUint32(offset[:0], uint32(texts.size))
		_, offsetErr := offsets.Write(offset)
		x.err = cmp.Or(x.err, textErr, offsetErr)
	}
	add(nil)
	x.each(func(element xml.StartElement) {
		if element.Name.Local != "si" {
			return
		}
		var isStruck bool
		text, isStruck = x.appendRichText(text[:0])
		text = append(text, 0)
		if isStruck {
			text[len(text)-1] = 1
		}
		add(text)
	})
	var textsErr, offsetsErr error
	s.texts, textsErr = texts.finish()
	s.offsets, offsetsErr = offsets.finish()
	return s, cmp.Or(x.err, textsErr, offsetsErr)
}

func (s sharedStrings) at(index string) (_ string, isStruck bool, _ error) {
	n, err := strconv.ParseUint(index, 10, 32)
	if err != nil || s.offsets == nil {
		return "", false, errWorkbook
	}
	var span [2 * offsetBytes]byte
	if _, err := s.offsets.ReadAt(span[:], int64(n)*offsetBytes); err != nil {
		return "", false, errWorkbook
	}
	start := binary.LittleEndian.Uint32(span[:])
	text := make([]byte, binary.LittleEndian.Uint32(span[offsetBytes:])-start)
	if n, err := s.texts.ReadAt(text, int64(start)); n < len(text) {
		return "", false, err
	}
	end := len(text) - 1
	return string(text[:end]), text[end] == 1, nil
}

// appendRichText joins the runs of the string that has just started, without the guides to their pronunciation.
func (x *xmlPart) appendRichText(text []byte) (_ []byte, isStruck bool) {
	x.each(func(element xml.StartElement) {
		switch element.Name.Local {
		case "t":
			text = x.appendText(text)
		case "rPh":
			x.skip()
		}
		isStruck = isStruck || isStrike(element)
	})
	return unescape(text), isStruck
}

var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescape restores the characters that XML cannot carry, as in _x000D_.
func unescape(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	return escaped.ReplaceAllFunc(text, func(escape []byte) []byte {
		code, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
		return []byte(string(rune(code)))
	})
}
