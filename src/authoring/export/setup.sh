#!/bin/sh
# Gradescope runs this once, when it builds the autograder's image.
set -eu
cd "$(dirname "$0")"
[ -f judge ] || cd source

missing=
for package in {packages}; do
  dpkg -s "$package" >/dev/null 2>&1 || missing="$missing $package"
done
if [ -n "$missing" ]; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi

# If the binary or the problem cannot work in this image, the build fails here, and not a student's submission later.
chmod +x judge
./judge list -p {problem}
