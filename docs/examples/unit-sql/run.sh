# Fills a database from test-NAME.sql, runs the student's query, and compares its rows with NAME.out.
name=$(basename "$1" .sql)
answer=$(cat "${name#test-}.out")
rm "${name#test-}.out"
sqlite3 shop.db <"$1"
rows=$(sqlite3 -safe -readonly shop.db <query.sql 2>&1)
if [ "$rows" = "$answer" ]; then
    echo "ok - rows" >"$2"
else
    { echo "not ok - rows"; printf 'expected:\n%s\ngot:\n%s\n' "$answer" "$rows" | sed 's/^/# /'; } >"$2"
fi
