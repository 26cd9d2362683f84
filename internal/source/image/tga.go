package image

var tgaFormat = format{name: "TGA", magic: `.[\x00\x01][\x01-\x03\x09-\x0b].{13}[\x08\x0f\x10\x18\x20]`}
