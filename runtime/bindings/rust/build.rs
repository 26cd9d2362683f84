//! Compiles the C runtime with the tools in `CC`, `CFLAGS` and `AR`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Looks a variable up as the cc crate does, so that a cross build's settings carry over.
fn setting(name: &str) -> Option<String> {
    let target = env::var("TARGET").unwrap();
    let names = [
        format!("{name}_{target}"),
        format!("{name}_{}", target.replace('-', "_")),
        format!("TARGET_{name}"),
        name.to_owned(),
    ];
    names.iter().find_map(|name| {
        println!("cargo:rerun-if-env-changed={name}");
        env::var(name).ok().filter(|value| !value.trim().is_empty())
    })
}

fn tool(name: &str, default: &str) -> Command {
    let text = setting(name).unwrap_or_else(|| default.to_owned());
    if Path::new(&text).is_file() {
        return Command::new(text);
    }
    let mut words = text.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

fn run(command: &mut Command) {
    let program = command.get_program().to_owned();
    match command.status() {
        Ok(status) => assert!(status.success(), "{command:?} failed"),
        Err(error) => panic!("cannot run {program:?}: {error}. Name a C compiler in CC, and its archiver in AR"),
    }
}

fn main() {
    let runtime = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../..");
    let (include, src) = (runtime.join("include"), runtime.join("src"));
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let msvc = env::var("CARGO_CFG_TARGET_ENV").unwrap() == "msvc";
    let windows = env::var_os("CARGO_CFG_WINDOWS").is_some();
    println!("cargo:rerun-if-changed={}", include.display());
    println!("cargo:rerun-if-changed={}", src.display());
    println!("cargo:rustc-link-search=native={}", out.display());
    println!("cargo:rustc-link-lib=static=abuild_runtime");

    let mut sources: Vec<_> = fs::read_dir(&src).unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| path.extension() == Some("c".as_ref()));
    sources.sort();

    let mut compiler = tool("CC", if msvc { "cl" } else { "cc" });
    compiler.current_dir(&out).arg("-c").arg("-I").arg(include);
    if msvc {
        let crt_static = env::var("CARGO_CFG_TARGET_FEATURE")
            .unwrap_or_default()
            .contains("crt-static");
        compiler.args(["-nologo", if crt_static { "-MT" } else { "-MD" }]);
    } else {
        compiler.arg("-std=c99").args((!windows).then_some("-fPIC"));
        compiler.args((env::var("DEBUG").unwrap() != "false").then_some("-g"));
    }
    compiler.args((env::var("OPT_LEVEL").unwrap() != "0").then_some("-O2"));
    for (feature, library) in [
        ("ZSTD", Some("zstd")),
        ("LZ4", Some("lz4")),
        ("HOT_RELOAD", windows.then_some("ws2_32")),
    ] {
        if env::var_os(format!("CARGO_FEATURE_{feature}")).is_some() {
            compiler.arg(format!("-DAB_WITH_{feature}"));
            if let Some(library) = library {
                println!("cargo:rustc-link-lib={library}");
            }
        }
    }
    run(compiler
        .args(setting("CFLAGS").unwrap_or_default().split_whitespace())
        .args(&sources));

    let library = if msvc {
        "abuild_runtime.lib"
    } else {
        "libabuild_runtime.a"
    };
    // An archiver would keep the objects of sources that are gone.
    let _ = fs::remove_file(out.join(library));
    let mut archiver = tool("AR", if msvc { "lib" } else { "ar" });
    if msvc {
        archiver.arg("-nologo").arg(format!("-out:{library}"));
    } else {
        archiver.arg("crs").arg(library);
    }
    let object =
        |source: &PathBuf| Path::new(source.file_name().unwrap()).with_extension(if msvc { "obj" } else { "o" });
    run(archiver.current_dir(&out).args(sources.iter().map(object)));
}
