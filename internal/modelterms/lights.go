package modelterms

// LightKinds are the types of KHR_lights_punctual, in the order of cooked.LightKind,
// which starts at one.
var LightKinds = []string{"directional", "point", "spot"}
