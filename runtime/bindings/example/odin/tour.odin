// The start of the tour in Odin. No compiler has seen it.
package tour

import "core:fmt"
import "core:os"
import "core:strings"

import items "../abuild-out/linux"
import "../../odin/abuild"
import "../../odin/abuild/types"

WALL :: abuild.Id(#hash("wall.png", "fnv64a"))
AXE :: abuild.Id(#hash("axe.json", "fnv64a"))

tour :: proc(store: ^abuild.Store, pak: cstring) -> abuild.Result {
	abuild.register(store, items.type_of_item()) or_return
	abuild.mount(store, pak, 0) or_return

	wall, axe: abuild.Handle
	abuild.load(store, WALL, &wall) or_return
	defer abuild.release(store, wall)
	if texture, sections, err := types.open_texture(abuild.bytes_of(store, wall)); err == .None {
		mips, _ := types.get(&texture.mips, sections)
		fmt.printf("wall: %dx%d, %d mips\n", texture.width, texture.height, len(mips))
	}

	abuild.load(store, AXE, &axe) or_return
	defer abuild.release(store, axe)
	if item, sections, err := items.open_item(abuild.bytes_of(store, axe)); err == .None {
		name, _ := items.get(&item.name, sections)
		fmt.printf("item: %s, price %d\n", name, item.price)
	}
	return .Ok
}

main :: proc() {
	store: ^abuild.Store
	if len(os.args) < 2 || abuild.store_create(nil, &store) != .Ok {
		fmt.eprintln("usage: tour GAME.pak")
		os.exit(2)
	}
	defer abuild.store_destroy(store)
	if tour(store, strings.clone_to_cstring(os.args[1], context.temp_allocator)) != .Ok {
		fmt.eprintln(abuild.store_error(store))
	}
}
