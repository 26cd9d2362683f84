package image

var ktx2Format = format{name: "KTX2", magic: `\xabKTX 20`}
