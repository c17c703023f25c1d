// Takes SEED and SIZE (1 to 100), and prints one input: the same for the same arguments.
fn main() {
    let arguments: Vec<u64> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    let (mut state, size) = (arguments[0], arguments[1]);
    let mut up_to = |top: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 32) % (top + 1)
    };
    let top = 10 * size.pow(4);
    println!("{} {}", up_to(top), up_to(top));
}
