package etc

// A block is 64 bits, big-endian, and its texels are numbered down each column in turn.
const (
	side       = 4
	texelsPer  = side * side
	blockBytes = 8
)

// modifiers are what the split modes add to or take from a half's colour.
var modifiers = [8][2]int{{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}

// distances are the same for the T and H modes.
var distances = [8]int{3, 6, 11, 16, 23, 32, 41, 64}

// eacSteps are the upper halves of EAC's tables. Index 4+i adds step i, and index i
// takes away one more than that.
var eacSteps = [16][4]int32{
	{2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12},
	{2, 5, 7, 11}, {2, 6, 8, 10}, {3, 6, 7, 10}, {2, 4, 7, 10},
	{1, 5, 7, 9}, {1, 4, 7, 9}, {1, 3, 7, 9}, {1, 4, 6, 9},
	{2, 3, 6, 9}, {0, 1, 2, 9}, {3, 5, 7, 8}, {2, 4, 6, 8},
}
