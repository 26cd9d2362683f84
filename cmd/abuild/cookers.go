package main

import (
	"slices"

	"github.com/abuild/abuild"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio"
	"github.com/abuild/abuild/internal/cook/blend"
	"github.com/abuild/abuild/internal/cook/compress"
	"github.com/abuild/abuild/internal/cook/data"
	"github.com/abuild/abuild/internal/cook/fbx"
	"github.com/abuild/abuild/internal/cook/level"
	"github.com/abuild/abuild/internal/cook/material"
	"github.com/abuild/abuild/internal/cook/model"
	"github.com/abuild/abuild/internal/cook/obj"
	"github.com/abuild/abuild/internal/cook/probe"
	"github.com/abuild/abuild/internal/cook/schema"
	"github.com/abuild/abuild/internal/cook/shader"
	"github.com/abuild/abuild/internal/cook/strip"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/digest"
)

// cookers returns the built-in cookers by name.
func cookers() map[string]*cook.Cooker {
	byName := map[string]*cook.Cooker{}
	for _, c := range slices.Concat([]*cook.Cooker{compress.Cooker, strip.Cooker, data.Cooker, material.Cooker, probe.Cooker}, audio.Cookers, texture.Cookers, fbx.Cookers, blend.Cookers, model.Cookers, level.Cookers, obj.Cookers, shader.Cookers, schema.Cookers) {
		byName[c.Name] = c
	}
	return byName
}

func cookerIdentity() digest.Digest { return abuild.CookerIdentity() }
