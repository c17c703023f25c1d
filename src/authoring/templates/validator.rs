// Reads an input, and exits with 0 only if it is valid.
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<&str> = input.split_whitespace().collect();
    let fits = |word: &&str| word.parse::<u64>().is_ok_and(|number| number <= 1_000_000_000);
    if words.len() != 2 || !words.iter().all(fits) {
        eprintln!("expected two numbers from 0 to 1000000000");
        std::process::exit(1);
    }
}
