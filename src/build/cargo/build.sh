# Builds one program of a Cargo project, offline, as ./program. What Cargo compiled is left in .cache/built.tar.
# Arguments: the user's CARGO_HOME, an earlier built.tar or nothing, the package's folder, the program's name,
# the profile, and flags for rustc.
set -e
registry=$1/registry checkouts=$1/git earlier=$2 package=$3 name=$4 profile=$5
shift 5

export CARGO_HOME="$PWD/.cargo-home" CARGO_TARGET_DIR="$PWD/.target" CARGO_INCREMENTAL=0
mkdir -p .cargo-home/registry
if [ -n "$earlier" ]; then tar -xf "$earlier"; fi
ln -s "$registry/index" "$registry/cache" .cargo-home/registry
ln -s "$checkouts" .cargo-home/git

(cd "$package" && cargo rustc --offline --quiet --profile "$profile" --bin "$name" -- "$@")

if [ "$profile" = dev ]; then profile=debug; fi
mv ".target/$profile/$name" program
if [ -z "$earlier" ]; then
    # Cargo tells what is fresh by the files' times, which this format keeps exactly.
    mkdir -p .cache .cargo-home/registry/src
    tar --format=posix -cf .cache/built.tar .target .cargo-home/registry/src
fi
rm -rf .target .cargo-home
