package image

var psdFormat = format{name: "Photoshop", magic: `8BPS`}
