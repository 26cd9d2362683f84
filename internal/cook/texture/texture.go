// Package texture cooks an image into a texture: sized for the platform, with
// mips, in a format that the GPU reads.
package texture

import "github.com/abuild/abuild/internal/cook"

// Cooker takes one image, or with the option channels any number, and writes one texture.
var Cooker = &cook.Cooker{Name: "texture", Kind: "Texture", Prepare: prepareTexture, Estimate: estimate, Cook: cookTexture}

// leastMemory is what any cook holds, whatever its picture.
const leastMemory = 4 << 20

// openJob returns a job's options, and the picture that its inputs make.
func openJob(job *cook.Job) (o options, pic *picture, err error) {
	if hasChannels(job.Options) {
		if err := job.Expect(len(job.Inputs), 1); err != nil {
			return o, nil, err
		}
		return openChannels(job)
	}
	if err := job.Expect(1, 1); err != nil {
		return o, nil, err
	}
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return o, nil, err
	}
	pic, err = openPicture(job, 0, o)
	return o, pic, err
}

func estimate(job *cook.Job) int64 {
	o, pic, err := openJob(job)
	if err != nil {
		return leastMemory
	}
	return estimatePicture(o, pic, job.Threads)
}

func cookTexture(job *cook.Job) error {
	o, pic, err := openJob(job)
	if err != nil {
		return err
	}
	return cookCombined(job, job.Outputs[0], o, pic)
}
