package gen

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/bits"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
)

var prefixForm = lazy.Regexp(`^[a-z][a-z0-9]*(_[a-z0-9]+)*_?$`)

func cPrefix(o Options) (string, error) {
	prefix := strings.TrimSuffix(cmp.Or(o.Prefix, identifier(o.Name)), "_") + "_"
	switch taken := strings.HasPrefix(prefix, runtimePrefix); {
	case !prefixForm().MatchString(prefix):
		return "", fmt.Errorf("the prefix %q cannot start a name in C: write it in snake_case, as in \"game_\"", o.Prefix)
	case taken && o.Prefix != "":
		return "", fmt.Errorf("the prefix %q is the runtime's: choose one that does not start with %s", o.Prefix, runtimePrefix)
	case taken:
		return "schema_" + prefix, nil
	}
	return prefix, nil
}

// cStudio guards each file's part by its text. So two headers with one prefix may
// share an import, while two different types of one name fail to compile.
func cStudio(files []*schema.File, o Options) ([]byte, error) {
	prefix, err := cPrefix(o)
	if err != nil {
		return nil, err
	}
	c := cOutput{&output{taken: scopeOf(cWords...)}, &cNames{prefix, map[cKey]string{}}}
	c.line("/* %s */\n#include \"abuild.h\"", banner)
	for _, c.file = range files {
		if len(c.file.Types) == 0 {
			continue
		}
		for _, t := range c.file.Types {
			c.cType(t)
		}
		start := c.Len()
		c.declarations()
		for _, t := range c.file.Types {
			if t.IsAsset() {
				c.opener(t)
				c.assetType(t, o.Older[t.Name])
				c.getter(t)
			}
		}
		part := string(c.Bytes()[start:])
		c.Truncate(start)
		c.line("\n#ifndef ABUILD_SCHEMA_%.8X\n#define ABUILD_SCHEMA_%.8[1]X\n%s\n#endif", sha256.Sum256([]byte(part)), part)
	}
	return c.Bytes(), c.err
}

func (c cOutput) opener(t *schema.Type) {
	c.line(`
/* Validates an asset and returns its root, in place. Or returns NULL, and sets
 * *fault, unless fault is NULL, to the reason or to the field that is invalid. */
static inline const %[1]s *%[2]s(const void *data, size_t size, const char **fault) {
    const ab_asset_header *h = (const ab_asset_header *)data;
    const uint16_t one = 1; /* its second byte is the flag of this machine's order */
    ab_validator c;
    if (!h || size < sizeof *h) c.fault = "too short";
    else if ((uintptr_t)data %% AB_BULK_ALIGNMENT) c.fault = "misaligned";
    else if (h->magic != %[3]s && h->magic != %#[6]xu) c.fault = "another type";
    else if (h->flags != *((const uint8_t *)&one + 1)) c.fault = "another byte order";
    else if (h->magic != %[3]s) c.fault = "another type";
    else if (h->version != %[4]s) c.fault = "another version";
    else if (!ab_validator_start(&c, data, size, sizeof(%[1]s))) c.fault = "damaged";
    else if (%[5]s(&c, (const %[1]s *)(h + 1))) return (const %[1]s *)(h + 1);
    if (fault) *fault = c.fault;
    return NULL;
}`, c.cType(t), c.verb("open", t), c.constant(t, "magic"), c.constant(t, "version"), c.validatorOf(t), bits.ReverseBytes32(t.Magic))
}
