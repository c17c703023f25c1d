set -eu
cd "$(dirname "$0")"
[ -f judge ] || cd source

# Programs run as another user. They can reach the binary and their own build, but not the problem or the results.
umask 022
mkdir -p ../results ../runtime
chmod go= . ../results
chmod 711 ../runtime
chmod 755 judge
ln -f judge ../runtime/judge 2>/dev/null || cp -f judge ../runtime/judge
export JUDGE_AUTOGRADER=1 JUDGE_CACHE_DIR="$PWD/../runtime/cache"
