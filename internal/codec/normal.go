package codec

import "math"

// RebuildZ gives a normal map that holds only x and y its blue, as a shader does.
func (img Image) RebuildZ() {
	for y := range img.Height {
		row := img.Pix[y*img.Stride:][:4*img.Width]
		for i := 0; i < len(row); i += 4 {
			nx, ny := 2*int(row[i])-255, 2*int(row[i+1])-255
			row[i+2] = byte(128 + int(math.Sqrt(float64(max(255*255-nx*nx-ny*ny, 0))))/2)
		}
	}
}
