// Package texture cooks an image into a texture: sized for the platform, with
// mips, in a format that the GPU reads.
package texture

import "github.com/abuild/abuild/internal/cook"

// Cookers are all of this package's.
var Cookers = []*cook.Cooker{Cooker, cubemapCooker, atlasCooker, atlasScanCooker, atlasLayoutCooker, atlasPageCooker}

// Cooker takes one image, or with the option channels any number, and writes one texture.
var Cooker = ofOnePicture("texture", "Texture", prepareTexture, openJob)

// leastMemory is what any cook holds, whatever its picture.
const leastMemory = 4 << 20

// openJob returns a job's options, and the picture that its inputs make.
func openJob(job *cook.Job) (o options, pic *picture, err error) {
	if hasChannels(job.Options) {
		return openChannels(job)
	}
	if err := job.Start(1, 1, &o); err != nil {
		return o, nil, err
	}
	pic, err = openPicture(job, 0, o)
	return o, pic, err
}

// ofOnePicture returns a cooker of the one texture that open makes of the inputs.
func ofOnePicture(name, kind string, prepare func([]byte, cook.Platform) ([]byte, error), open func(*cook.Job) (options, *picture, error)) *cook.Cooker {
	return &cook.Cooker{
		Name: name, Kind: kind, Prepare: prepare,
		Estimate: func(job *cook.Job) int64 {
			o, pic, err := open(job)
			if err != nil {
				return leastMemory
			}
			return estimatePicture(o, pic, job.Threads)
		},
		Cook: func(job *cook.Job) error {
			if err := job.Expect(len(job.Inputs), 1); err != nil {
				return err
			}
			o, pic, err := open(job)
			if err != nil {
				return err
			}
			return cookCombined(job, job.Outputs[0], o, pic)
		},
	}
}
