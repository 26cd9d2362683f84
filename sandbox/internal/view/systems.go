package view

import "github.com/abuild/abuild/internal/program"

// A System says where one kind of machine keeps its own files. Any may be absent.
type System struct {
	// loader is what no program starts without, and shows in every mode.
	loader []string
	// data may be read, and code also run, in the default mode.
	data, code []string
	homes      []string
	// network shows to a command that has one.
	network []string
	// reserved cannot be among a tool's folders.
	reserved []string
}

// Linux is any distribution.
var Linux = &System{
	loader: []string{program.LoaderCache},
	data:   []string{"/usr", "/bin", "/sbin", "/etc", "/opt"},
	code: []string{
		"/lib", "/lib32", "/lib64", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share",
		"/usr/local/lib", "/usr/local/lib64", "/usr/local/libexec", "/usr/local/share", "/nix/store", "/gnu/store",
	},
	homes: []string{"/home", "/root"},
	network: []string{
		"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/services", "/etc/ssl/certs", "/etc/ssl/cert.pem",
		"/etc/pki/tls", "/etc/pki/ca-trust", "/usr/lib/ssl", "/usr/share/ca-certificates",
	},
	reserved: []string{"/", "/tmp", "/dev", "/proc"},
}

// MacOS never shows /System whole, since the users' disk is mounted under it. Its
// libraries need only be read. Homebrew's and MacPorts's folders are the system's, so
// that one tool from there does not let all the others run.
var MacOS = &System{
	loader: []string{
		// The system's libraries are in the loader's shared cache, which macOS 13 moved to a cryptex.
		"/System/Library", "/usr/lib", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/System/iOSSupport",
		"/private/var/db/dyld",
		// Rosetta.
		"/Library/Apple", "/private/var/db/oah",
		// What the C library, Foundation and /bin/sh read.
		"/usr/share/locale", "/usr/share/icu", "/usr/share/zoneinfo", "/private/var/db/timezone", "/private/var/select",
	},
	data: []string{"/usr", "/bin", "/sbin", "/private/etc", "/opt", "/opt/homebrew", "/opt/local", "/Library", "/Applications"},
	code: []string{
		"/System/Library", "/Library/Apple", "/usr/lib", "/usr/libexec", "/usr/share", "/usr/local/lib", "/usr/local/libexec",
		"/usr/local/share", "/opt/local/lib", "/opt/local/libexec", "/nix/store",
	},
	homes: []string{"/Users", "/private/var/root"},
	network: []string{
		"/etc/resolv.conf", "/etc/hosts", "/etc/services", "/etc/protocols", "/etc/ssl",
		"/opt/homebrew/etc/ca-certificates", "/opt/homebrew/etc/openssl@3", "/usr/local/etc/ca-certificates", "/usr/local/etc/openssl@3",
	},
	reserved: []string{"/", "/private/tmp", "/dev", "/System", "/System/Volumes", "/System/Volumes/Data"},
}
