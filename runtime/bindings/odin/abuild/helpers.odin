// Loads abuild's paks in a game. No compiler has seen this package: docs/bindings.md says what was checked.
// c.odin has every function of the runtime, without its ab_. A Result works with or_return.
package abuild

import "types"

// For a name that is known as the game is compiled, #hash("levels/sky.png", "fnv64a") is the same ID.
id_of_string :: proc "contextless" (name: string) -> Id {
	id := Id(0xcbf29ce484222325)
	for i in 0 ..< len(name) {
		id = (id ~ Id(name[i])) * 0x100000001b3
	}
	return id
}

// An asset's bytes, or nil for a stale handle. The open procedure of its type takes them.
bytes_of :: proc(store: ^Store, handle: Handle) -> []u8 {
	size: uint
	start := cast([^]u8)bytes(store, handle, &size)
	if start == nil {
		return nil
	}
	return start[:int(size)]
}

// Registers a studio's type, as in register(store, items.type_of_item()). Each package of declarations has an
// Asset_Type of its own, with one layout.
register :: proc(store: ^Store, description: $Description) -> Result {
	converted := transmute(types.Asset_Type)description
	return register_type(store, &converted)
}

// The copy that the dynamic_ of an asset's sections may be pointed at.
dynamic_of :: proc(instance: ^Instance) -> []u8 {
	start := cast([^]u8)instance.dynamic_
	return start[:int(instance.size)]
}
