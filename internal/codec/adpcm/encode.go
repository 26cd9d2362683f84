package adpcm

// EncodeIMA fills dst with blocks.
func EncodeIMA(dst []byte, src []int16, channels, blockBytes int) { clear(dst) }
