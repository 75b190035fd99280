//! Any bytes give problems or a located message, and the same however they are cut into pieces.
#![no_main]

use alchemist_parser::{Error, Event, Responses, Stream};

fn problems(stream: &mut Stream, bytes: &[u8], piece: usize) -> Result<usize, Error> {
    let mut count = 0;
    for piece in bytes.chunks(piece).map(Some).chain([None]) {
        match piece {
            Some(piece) => stream.feed(piece)?,
            None => stream.close(&[])?,
        }
        while let Some(event) = stream.step()? {
            if event == Event::CheckSynth {
                let mut problem = stream.problem();
                // What follows a last NUL is read as some solver's answer.
                let answer = String::from_utf8_lossy(bytes.rsplit(|&byte| byte == 0).next().unwrap_or(bytes));
                let _ = Responses::new(&answer).and_then(|mut responses| responses.read(&mut problem));
                problem.specify();
                count += 1;
            }
        }
        if stream.has_exited() {
            break;
        }
    }
    Ok(count)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [whole, pieces] = [usize::MAX, 1 + bytes.len() % 61].map(|piece| {
        let mut stream = Stream::default();
        problems(&mut stream, bytes, piece).map_err(|error| stream.render(&error, "fuzz.sl"))
    });
    // Bytes that are not text are refused as they come, so even after an `exit` if they come with it.
    // And a pipe takes a `(check-synth)` inside another command for a missing `)`, or it would wait for ever.
    let may_differ =
        str::from_utf8(bytes).is_err() || pieces.as_ref().is_err_and(|error| error.contains("not closed"));
    assert!(may_differ || whole.as_ref().ok() == pieces.as_ref().ok(), "{whole:?} {pieces:?}");
});
