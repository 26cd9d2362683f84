package collider

import "github.com/abuild/abuild/internal/cooked"

func fit(*soup, Shape) *cooked.Collider { return &cooked.Collider{} }
