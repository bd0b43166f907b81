// Copies every word only to measure it.
struct Text {
    words: Vec<String>,
}

impl Text {
    fn long_words(&self) -> usize {
        let words = self.words.clone();
        words.iter().filter(|word| word.len() > 6).count()
    }
}

fn main() {
    let words = (0..1000).map(|number| format!("word{number}")).collect();
    let text = Text { words };
    println!("{}", (0..1000).map(|_| text.long_words()).sum::<usize>());
}
