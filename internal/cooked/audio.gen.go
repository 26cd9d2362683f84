// Code generated from audio.schema. DO NOT EDIT.

package cooked

// How samples are stored.
type AudioFormat uint32

// The values of AudioFormat.
const (
	AudioFormatPcm16  AudioFormat = 1
	AudioFormatAdpcm  AudioFormat = 2
	AudioFormatVorbis AudioFormat = 3
	AudioFormatMp3    AudioFormat = 4
)

var namesOfAudioFormat = map[AudioFormat]string{
	AudioFormatPcm16:  "pcm16",
	AudioFormatAdpcm:  "adpcm",
	AudioFormatVorbis: "vorbis",
	AudioFormatMp3:    "mp3",
}

func (v AudioFormat) String() string { return nameOf(v, namesOfAudioFormat) }

// ParseAudioFormat returns the value that the schema calls name.
func ParseAudioFormat(name string) (AudioFormat, bool) { return valueOf(name, namesOfAudioFormat) }

// Which way a loop plays.
type AudioLoopMode uint32

// The values of AudioLoopMode.
const (
	AudioLoopModeForward     AudioLoopMode = 0
	AudioLoopModeAlternating AudioLoopMode = 1
	AudioLoopModeBackward    AudioLoopMode = 2
)

var namesOfAudioLoopMode = map[AudioLoopMode]string{
	AudioLoopModeForward:     "forward",
	AudioLoopModeAlternating: "alternating",
	AudioLoopModeBackward:    "backward",
}

func (v AudioLoopMode) String() string { return nameOf(v, namesOfAudioLoopMode) }

// ParseAudioLoopMode returns the value that the schema calls name.
func ParseAudioLoopMode(name string) (AudioLoopMode, bool) {
	return valueOf(name, namesOfAudioLoopMode)
}

// Frames that repeat.
type AudioLoop struct {
	// the first frame
	Start uint64
	// one past the last frame
	End  uint64
	Mode AudioLoopMode
	// how many times it plays; 0 for ever
	Count uint32
}

// A place at which decoding can start.
type AudioSeekPoint struct {
	// the first that is decoded, counting the skipped ones
	Frame uint64
	// in bytes, into the samples or the encoded bytes
	Offset uint64
}

// A sound. A frame is one sample for each channel.
type Audio struct {
	Format AudioFormat
	// frames a second
	// From 1 to 768000.
	SampleRate uint32
	// From 1 to 256.
	Channels uint32
	// the speakers, in the bits that WAV uses; 0 if unknown
	ChannelMask uint32
	Frames      uint64
	// frames in a block of adpcm; else 0
	BlockFrames uint32
	// bytes in a block of adpcm; else 0
	BlockBytes uint32
	// decoded frames to drop before the sound's first
	SkipFrames uint32
	// decoded frames that may be wrong after a seek
	PrerollFrames uint32
	Loops         []AudioLoop
	// in order of frame; empty for short pcm16 and adpcm
	SeekPoints []AudioSeekPoint
	// pcm16: frame after frame
	Samples Bulk[int16]
	// the other formats' bytes
	Encoded Bulk[uint8]
}

var kindOfAudio = addKind("audio.schema", "Audio", 0x44554141)

func (*Audio) kind() *kind { return kindOfAudio }

// ReadAudio validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadAudio(data []byte) (*Audio, error) { return read(data, new(Audio)) }

func init() {
	sources["audio.schema"] = "" +
		"enum AudioFormat: u32 {\n" +
		"pcm16 = 1\n" +
		"adpcm = 2\n" +
		"vorbis = 3\n" +
		"mp3 = 4\n" +
		"}\n" +
		"enum AudioLoopMode: u32 {\n" +
		"forward = 0\n" +
		"alternating = 1\n" +
		"backward = 2\n" +
		"}\n" +
		"struct AudioLoop {\n" +
		"start: u64 // the first frame\n" +
		"end: u64   // one past the last frame\n" +
		"mode: AudioLoopMode\n" +
		"count: u32 // how many times it plays; 0 for ever\n" +
		"}\n" +
		"struct AudioSeekPoint {\n" +
		"frame: u64  // the first that is decoded, counting the skipped ones\n" +
		"offset: u64 // in bytes, into the samples or the encoded bytes\n" +
		"}\n" +
		"asset Audio \"AAUD\" version 1 {\n" +
		"format: AudioFormat\n" +
		"sample_rate: u32 @range(1, 768000) // frames a second\n" +
		"channels: u32 @range(1, 256)\n" +
		"channel_mask: u32 // the speakers, in the bits that WAV uses; 0 if unknown\n" +
		"frames: u64\n" +
		"block_frames: u32 // frames in a block of adpcm; else 0\n" +
		"block_bytes: u32  // bytes in a block of adpcm; else 0\n" +
		"skip_frames: u32 // decoded frames to drop before the sound's first\n" +
		"preroll_frames: u32 // decoded frames that may be wrong after a seek\n" +
		"loops: []AudioLoop\n" +
		"seek_points: []AudioSeekPoint // in order of frame; empty for short pcm16 and adpcm\n" +
		"samples: bulk i16             // pcm16: frame after frame\n" +
		"encoded: bulk u8              // the other formats' bytes\n" +
		"}\n" +
		""
}
