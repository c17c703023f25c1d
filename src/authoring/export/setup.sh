#!/bin/sh
# Gradescope runs this once, when it builds the autograder's image.
{environment}
missing=
for package in {packages}; do
  dpkg -s "$package" >/dev/null 2>&1 || missing="$missing $package"
done
if [ -n "$missing" ]; then
  apt-get update
  case "$missing" in *default-jdk-headless*)
    # The default Java may be too old for what students write.
    missing="$missing $(apt-cache pkgnames openjdk- | grep -x 'openjdk-[0-9]*-jdk-headless' | sort -V | tail -n 1)"
  esac
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi
if [ -f requirements.txt ]; then
  PIP_BREAK_SYSTEM_PACKAGES=1 pip3 install -r requirements.txt
fi

# If right work cannot pass in this image, the build fails here, and not a student's submission later.
../runtime/judge preflight {arguments}
