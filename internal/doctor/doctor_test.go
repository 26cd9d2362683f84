package doctor

import (
	"strings"
	"testing"
	"time"
)

// These are the machines that the scripts of cmd/abuild cannot be run on.

func said(check func(Check)) string {
	var r Report
	check(r.Check("x"))
	return r.Text()
}

func TestClock(t *testing.T) {
	now := time.Unix(1_700_000_000, 5000)
	for offset, want := range map[time.Duration]string{
		0: "\nNo problems", -time.Second - 5000: "whole seconds", time.Hour: "1h0m0s ahead", -time.Minute: "1m0s behind",
	} {
		got := said(func(c Check) { c.clock(now.Add(offset), now, now) })
		if !strings.Contains(got, want) || strings.HasPrefix(got, "warning") != (offset.Abs() > maxSkew) {
			t.Errorf("%v: %s", offset, got)
		}
	}
}

func TestRoom(t *testing.T) {
	for _, c := range []struct {
		limit, free int64
		want        string
	}{{50 << 30, 2 << 30, "ok "}, {50 << 30, 5 << 20, "warning  x         cache has only 5.0 MiB free"}, {1 << 20, 5 << 20, "ok "}} {
		if got := said(func(check Check) { check.room("cache", c.limit, disk{free: c.free}) }); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestStrengthen(t *testing.T) {
	t.Setenv(backendVariable, "")
	for _, c := range []struct{ system, backend, file, value, want string }{
		{"linux", "landlock", "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1", "apparmor_restrict_unprivileged_userns=0"},
		{"linux", "landlock", "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0", "Linux 5.12"},
		{"linux", "staged", "/proc/sys/user/max_user_namespaces", "0", "max_user_namespaces=16384"},
		{"linux", "landlock", "/.dockerenv", "", "container"},
		{"darwin", "staged", "", "", "another sandbox"},
		{"darwin", "seatbelt", "", "", "nothing here is stronger"},
		{"windows", "staged", "", "", "nothing here is stronger"},
	} {
		got := strengthen(c.system, c.backend, func(path string) (string, bool) {
			if path != c.file {
				return "", false
			}
			return c.value, true
		})
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestTextIsShortWhateverIsWrong(t *testing.T) {
	got := said(func(c Check) {
		for range 1000 {
			c.Say(Error, "broken")
		}
		c.Say(Warning, "odd")
	})
	if strings.Count(got, "broken") != maxShown || !strings.HasSuffix(got, "odd\n\n1000 errors would fail a build; 1 warning would not\n") {
		t.Error(got)
	}
}
