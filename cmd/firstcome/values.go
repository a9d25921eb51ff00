//go:build unix

package main

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/alecthomas/kong"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// valueReaders make every flag, argument and variable read its value as the HTTP API does.
var valueReaders = []kong.Option{
	kong.TypeMapper(reflect.TypeFor[int](), reading(readInt)),
	kong.TypeMapper(reflect.TypeFor[int64](), reading(typed.Int)),
	kong.TypeMapper(reflect.TypeFor[time.Duration](), reading(readDuration)),
	kong.TypeMapper(reflect.TypeFor[time.Time](), reading(typed.Time)),
	kong.TypeMapper(reflect.TypeFor[*time.Time](), reading(readOptionalTime)), // or kong would use UnmarshalText
	kong.NamedMapper("name", kong.MapperFunc(readName)),
}

func readOptionalTime(text string) (*time.Time, error) {
	t, err := typed.Time(text)
	return &t, err
}

func reading[T any](read func(string) (T, error)) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		var text string
		if err := ctx.Scan.PopValueInto("a", &text); err != nil {
			return err
		}
		value, err := read(text)
		if err != nil {
			return fmt.Errorf("%.40q %w", text, err)
		}
		target.Set(reflect.ValueOf(value))
		return nil
	}
}

func readInt(text string) (int, error) {
	n, err := typed.Int(text)
	return int(n), err
}

func readDuration(text string) (time.Duration, error) {
	d, err := typed.Duration(text)
	if d < 0 {
		return 0, errors.New("must not be negative")
	}
	return d, err
}

// readName drops the spaces that come with a pasted name, which would make it another. It also reads a list's item.
func readName(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("a", &text); err != nil {
		return err
	}
	if text != "" && check.Visible("", text) != nil {
		return errors.New("must not be only spaces")
	}
	name := reflect.ValueOf(typed.Trim(text))
	if target.Kind() == reflect.Slice {
		name = reflect.Append(target, name)
	}
	target.Set(name)
	return nil
}
