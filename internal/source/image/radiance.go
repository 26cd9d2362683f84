package image

var radianceFormat = format{name: "Radiance HDR", magic: `#\?(RADIANCE|RGBE)`}
