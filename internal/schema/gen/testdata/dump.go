// Command dump prints each asset as a line of JSON, or why it is refused.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"game/every"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(refusal{err})
	}
	return v
}

type refusal struct{ error }

func dump(v reflect.Value, s every.Sections) any {
	switch p := v.Addr().Interface().(type) {
	case *every.Bool:
		return p.Get()
	case *every.Rarity:
		return p.String()
	case *every.Slot:
		if *p == every.NoSlot {
			return nil
		}
	case *every.Traits:
		names := []string{}
		for i, flag := range []every.Traits{every.TraitsHigh, every.TraitsStacks, every.TraitsCursed} {
			if *p&flag != 0 {
				names = append(names, []string{"high", "stacks", "cursed"}[i])
			}
		}
		return names
	case *every.Effect:
		for name, member := range map[string]any{"heal": p.AsHeal(), "radius": p.AsRadius(), "script": p.AsScript(),
			"tree": p.AsTree(), "pair": p.AsPair()} {
			if m := reflect.ValueOf(member); !m.IsNil() {
				return map[string]any{name: dump(m.Elem(), s)}
			}
		}
		return nil
	}
	if get := v.Addr().MethodByName("Get"); get.IsValid() {
		results := get.Call([]reflect.Value{reflect.ValueOf(s)})
		err, _ := results[1].Interface().(error)
		if v = must(results[0], err); v.Kind() == reflect.Pointer && v.IsNil() {
			return nil
		} else if v.Kind() == reflect.Pointer {
			return dump(v.Elem(), s)
		}
	}
	switch v.Kind() {
	case reflect.Array, reflect.Slice:
		items := []any{}
		for i := 0; i < v.Len(); i++ {
			items = append(items, dump(v.Index(i), s))
		}
		return items
	case reflect.Struct:
		fields := map[string]any{}
		for i := 0; i < v.NumField(); i++ {
			if name := v.Type().Field(i).Name; name != "_" {
				fields[strings.ToLower(name)] = dump(v.Field(i), s)
			}
		}
		return fields
	}
	return v.Interface()
}

func show(data []byte) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Println(r.(refusal))
		}
	}()
	item, sections, err := every.OpenItem(data)
	must(item, err)
	if _, _, err := every.OpenItem(data[4:]); !errors.Is(err, every.ErrMisaligned) {
		panic(err)
	}

	// A change to a copy of the dynamic section shows there alone.
	own := sections
	own.Dynamic = every.Aligned(own.Dynamic)
	state := must(item.State.Get(own))
	state.Health = ^state.Health
	_, err = state.Tags.Get(sections)
	if must(item.State.Get(sections)).Health != ^state.Health || !errors.Is(err, every.ErrOutside) {
		panic("the copy is not apart")
	}

	fmt.Printf("%s\n", must(json.Marshal(dump(reflect.ValueOf(item).Elem(), sections))))
}

func main() {
	for _, path := range os.Args[1:] {
		show(every.Aligned(must(os.ReadFile(path))))
	}
}
