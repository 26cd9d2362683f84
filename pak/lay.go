package pak

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Layout is the plan of a pak: a file of Size bytes that starts with Head, has
// each entry's stored bytes at its offset, and is zero everywhere else.
type Layout struct {
	Head    []byte  // the header, the index and its checksums
	Offsets []int64 // for each entry, in the order given to Lay
	// Stored lists the entries whose bytes must be written, by ascending offset.
	// Any other entry shares the bytes of one of these.
	Stored []int
	Size   int64
}

// Lay plans a pak of entries, whose order does not matter. It reads no payload.
//
// inBases are the entries of all the pak's bases, of which only the name, ID
// and GUID are used, and the name may be empty. Among those and entries, no two
// names may have one ID or differ only in case, no two assets may have one
// GUID, and every eager or lazy reference must be found.
func Lay(o Options, entries, inBases []Entry) (*Layout, error) {
	return lay(o, entries, inBases, true)
}

func lay(o Options, entries, inBases []Entry, allBases bool) (*Layout, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if len(entries) > maxEntries {
		return nil, tooBig("entries", maxEntries)
	}
	rows := make([]row, len(entries))
	for i := range entries {
		rows[i] = row{&entries[i], entries[i].Name, IDOf(entries[i].Name), i}
	}
	// The given order is the one in memory, and much the quicker to check.
	outside, err := checkRows(rows, inBases, allBases)
	slices.SortFunc(rows, func(a, b row) int { return strings.Compare(a.name, b.name) })
	if len(rows) > 0 && rows[0].name == "" {
		return nil, diag.Errorf("", "an entry of type %q has no name", rows[0].Type)
	}
	if err != nil {
		// Which fault is reported must not depend on that order.
		_, sortedErr := checkRows(rows, inBases, allBases)
		return nil, cmp.Or(sortedErr, err)
	}
	return encode(o, rows, outside, nil)
}

// row is an entry in its place in the index.
type row struct {
	*Entry
	name  string // the entry's, at hand for sorting
	id    ID
	given int // its place in the caller's list
}

func tooBig(what string, limit int64) error {
	return diag.Errorf("", "a pak holds at most %d %s", limit, what).WithFix("split it into several")
}

// encode lays out rows that are sorted and checked. patch is nil for a whole pak.
func encode(o Options, rows []row, outside map[ID]string, patch *Patch) (*Layout, error) {
	h := &header{
		Magic:     [8]byte([]byte(magic)),
		Version:   Version,
		Alignment: uint32(cmp.Or(o.Alignment, defaultAlignment)),
		PageSize:  uint32(o.PageSize),
		Entries:   uint32(len(rows)),
		Bases:     uint32(len(o.Bases)),
		SlotBits:  slotBits(len(rows)),
	}
	if o.BigEndian {
		h.BigEndian = 1
	}
	if patch != nil {
		h.Flags |= flagPatch
		h.Deleted, h.OldChecksum, h.NewChecksum = uint32(len(patch.Deleted)), patch.Old, patch.New
	}
	typeNumbers := map[string]uint32{}
	var references int64
	for _, r := range rows {
		typeNumbers[r.Type] = 0
		references += int64(len(r.References))
	}
	types := slices.Sorted(maps.Keys(typeNumbers))
	for i, t := range types {
		typeNumbers[t] = uint32(i)
	}
	labels := slices.Concat([]string{o.Platform}, o.Bases, types)
	var names []string
	var outsideIDs []ID
	if o.StripNames {
		h.Flags |= flagStripped
	} else {
		outsideIDs = slices.Sorted(maps.Keys(outside))
		names = make([]string, 0, len(rows)+len(outsideIDs))
		for _, r := range rows {
			names = append(names, r.name)
		}
		for _, id := range outsideIDs {
			names = append(names, outside[id])
		}
	}
	for _, texts := range [][]string{labels, names} {
		if i := slices.IndexFunc(texts, func(t string) bool { return len(t) > maxText }); i >= 0 {
			return nil, diag.Errorf("", "a name in a pak has at most %d bytes, and this has %d: %.80s…", maxText, len(texts[i]), texts[i]).WithFix("shorten it")
		}
	}
	labelBytes, nameBytes := textSize(labels), textSize(names)
	if max(references, labelBytes, nameBytes) > math.MaxUint32 {
		return nil, tooBig("references, and as many bytes of names", math.MaxUint32)
	}
	h.References, h.Outside, h.Types = uint32(references), uint32(len(outsideIDs)), uint32(len(types))
	h.LabelBytes, h.NameBytes = uint32(labelBytes), uint32(nameBytes)

	s := h.sections()
	l, err := place(h, rows, s.headEnd)
	if err != nil {
		return nil, err
	}
	h.FileSize = uint64(l.Size)
	l.Head = make([]byte, s.headEnd)
	w := indexWriter{h, s, l.Head}
	w.text(s.labelStarts, s.labelText, labels)
	w.text(s.nameStarts, s.nameText, names)
	w.rows(rows, typeNumbers, l.Offsets)
	w.references(rows)
	w.ids(s.outsideIDs, outsideIDs)
	if patch != nil {
		copy(s.digests.of(l.Head), slices.Concat(patch.oldDigest[:], patch.newDigest[:]))
		w.ids(s.deletedIDs, patch.Deleted)
	}
	w.seal()
	return l, nil
}

func textSize(texts []string) (size int64) {
	for _, t := range texts {
		size += int64(len(t)) + 1
	}
	return size
}

// place gives each row an offset, from start on.
func place(h *header, rows []row, start int64) (*Layout, error) {
	l := &Layout{Offsets: make([]int64, len(rows)), Stored: make([]int, 0, len(rows)), Size: start}
	type payload struct {
		checksum    [16]byte
		size        int64
		compression Compression
	}
	placed := newTable(len(rows), func(i int) payload {
		return payload{rows[i].Checksum, rows[i].StoredSize, rows[i].Compression}
	})
	for i, r := range rows {
		first := placed.add(i)
		offset := l.Offsets[rows[first].given]
		if first == i {
			offset = alignUp(l.Size, int64(h.Alignment))
			if h.PageSize != 0 && r.Compression == None && r.StoredSize >= pageAlignedSize {
				offset = alignUp(offset, int64(h.PageSize))
			}
			l.Stored = append(l.Stored, r.given)
			if l.Size = offset + r.StoredSize; l.Size > maxSize {
				return nil, tooBig("bytes", maxSize)
			}
		}
		l.Offsets[r.given] = offset
	}
	return l, nil
}

// indexWriter fills a head that starts as zeros.
type indexWriter struct {
	*header
	sections
	head []byte
}

func (w *indexWriter) text(starts, text section, texts []string) {
	order, end := w.order(), 0
	for i, t := range texts {
		end += copy(text.of(w.head)[end:], t) + 1
		order.PutUint32(starts.of(w.head)[4*(i+1):], uint32(end))
	}
}

func (w *indexWriter) rows(rows []row, typeNumbers map[string]uint32, offsets []int64) {
	order := w.order()
	insertID, insertGUID := w.inserter(w.idSlots), w.inserter(w.guidSlots)
	for i, r := range rows {
		b := w.sections.rows.of(w.head)[rowSize*i:]
		order.PutUint64(b[rowID:], uint64(r.id))
		copy(b[rowGUID:], r.GUID[:])
		copy(b[rowChecksum:], r.Checksum[:])
		order.PutUint64(b[rowPlainSize:], uint64(r.Size))
		order.PutUint64(b[rowStoredSize:], uint64(r.StoredSize))
		order.PutUint32(b[rowType:], typeNumbers[r.Type])
		b[rowCompression] = uint8(r.Compression)
		order.PutUint64(w.offsets.of(w.head)[8*i:], uint64(offsets[r.given]))
		insertID(uint64(r.id), i)
		insertGUID(r.GUID.key(), i)
	}
}

// inserter returns a function that adds a row to a hash table. It remembers where
// long probes ended, so that keys chosen to collide cost little more than others.
func (w *indexWriter) inserter(slots section) func(key uint64, row int) {
	order, table := w.order(), slots.of(w.head)
	fullUntil := map[int64]int64{}
	var passed []int64
	return func(key uint64, row int) {
		slot := w.firstSlot(key)
		for passed = passed[:0]; order.Uint32(table[4*slot:]) != 0; {
			passed = append(passed, slot)
			if far, ok := fullUntil[slot]; ok {
				slot = far
			} else {
				slot = w.nextSlot(slot)
			}
		}
		for i := 0; len(passed) > longProbe && i < len(passed); i++ {
			fullUntil[passed[i]] = slot
		}
		order.PutUint32(table[4*slot:], uint32(row+1))
	}
}

func (w *indexWriter) references(rows []row) {
	order, end := w.order(), 0
	for i, r := range rows {
		for _, ref := range r.References {
			order.PutUint64(w.refIDs.of(w.head)[8*end:], uint64(ref.id()))
			w.refModes.of(w.head)[end] = uint8(ref.Mode)
			end++
		}
		order.PutUint32(w.refStarts.of(w.head)[4*(i+1):], uint32(end))
	}
}

func (w *indexWriter) ids(s section, ids []ID) {
	for i, id := range ids {
		w.order().PutUint64(s.of(w.head)[8*i:], uint64(id))
	}
}

// seal writes the checksums and the header.
func (w *indexWriter) seal() {
	sums := w.pageSums.of(w.head)
	for p := range w.pageSums.size / 8 {
		w.order().PutUint64(sums[8*p:], pageChecksum(w.page(p).of(w.head)))
	}
	w.IndexChecksum = checksum(sums)
	w.put(w.head)
}
