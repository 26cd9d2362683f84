package image

var ddsFormat = format{name: "DDS", magic: `DDS `}
