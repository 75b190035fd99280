//! The program behind a verifier, which keeps its input open and waits for each reply.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use assert_cmd::cargo::cargo_bin_cmd;

const NEXT: &str =
    "(synth-fun f ((x Int)) Int) (declare-var k Int) (constraint (= (f k) (+ k 1))) (check-synth)";
const ANSWER: &str = "(\n(define-fun f ((x Int)) Int (+ x 1))\n)\n";
/// Any strategy that takes it on is soon inside Z3, which would need Fermat's theorem for cubes.
const FERMAT: &str = "(synth-fun f () Int) (declare-var a Int) (declare-var b Int) (declare-var c Int)
    (constraint (=> (and (> a 0) (> b 0)) (distinct (+ (* a a a) (* b b b)) (* c c c)))) (check-synth)";
/// Safe, but only by the Collatz conjecture up to a huge bound.
const COLLATZ: &str = "(synth-inv inv ((n Int) (steps Int)))
    (define-fun pre ((n Int) (steps Int)) Bool (and (< 1 n 1000000000000) (= steps 0)))
    (define-fun trans ((n Int) (steps Int) (m Int) (next Int)) Bool
      (and (> n 1) (= next (+ steps 1)) (= m (ite (= (mod n 2) 0) (div n 2) (+ (* 3 n) 1)))))
    (define-fun post ((n Int) (steps Int)) Bool (< steps 5000))
    (inv-constraint inv pre trans post) (check-synth)";
/// Not a measure of speed: it only keeps a test that fails from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

struct Client {
    child: Child,
    input: ChildStdin,
    output: Option<BufReader<ChildStdout>>,
}

impl Client {
    #[expect(unsafe_code, reason = "a test runner in the background ignores SIGINT, and so would its child")]
    fn start(flags: &str) -> Client {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sygus-alchemist"));
        command
            .args(flags.split_whitespace())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        // SAFETY: both are plain system calls. The alarm ends a child that keeps us waiting.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::alarm(PATIENCE.as_secs() as u32);
                Ok(())
            })
        };
        let mut child = command.spawn().unwrap();
        Client { input: child.stdin.take().unwrap(), output: child.stdout.take().map(BufReader::new), child }
    }

    #[track_caller]
    fn ask(&mut self, commands: &str, expected: &str) {
        self.input.write_all(commands.as_bytes()).unwrap();
        let mut reply = String::new();
        expected.lines().for_each(|_| drop(self.output.as_mut().unwrap().read_line(&mut reply)));
        assert_eq!(reply, expected, "after {commands}");
    }

    fn send(&self, signal: &str) {
        let script = format!("kill -s {signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// The rest of the output, and the status as a shell has it. The input stays open.
    fn end(mut self) -> (String, i32) {
        let mut rest = String::new();
        self.output.iter_mut().for_each(|output| drop(output.read_to_string(&mut rest)));
        let status = self.child.wait().unwrap();
        (rest, status.code().unwrap_or_else(|| 128 + status.signal().unwrap()))
    }
}

#[test]
fn a_client_in_the_style_of_what4() {
    let mut client = Client::start("--sygus --lang sygus2 --strings-exp --fp-exp --tlimit-per=50000");
    client.ask("(set-logic ALL)\n; ./loop.c:3:1\n(synth-fun inv_0 ((i (_ BitVec 8))) Bool)\n", "");
    client.ask(
        "(declare-var n (_ BitVec 8))\n(define-fun x!0 () Bool (inv_0 n))\n\
         (define-fun x!1 () Bool (let ((x!2 (bvult n (_ bv9 8)))) (= x!0 x!2)))\n(constraint x!1)\n(check-synth)\n",
        "(\n(define-fun inv_0 ((i (_ BitVec 8))) Bool (bvult i #x09))\n)\n",
    );
    client.ask("(exit)\n", "");
    assert_eq!(client.end(), (String::new(), 0));
}

#[test]
fn a_client_in_the_style_of_uclid5() {
    // It sends one query of violations, and takes whatever one read gives for the whole reply.
    let mut client = Client::start("--lang=sygus2 -q --sygus-si=all");
    let query = "(set-logic ALL)\n(declare-var initial_1_x Int)\n(synth-fun h ((x Int)) Int)\n\
        (constraint (not (or (and  (not (= (h initial_1_x) initial_1_x)) )\t\n(and  false))))\n(check-synth)\n";
    client.ask(query, "");
    let reply = client.output.as_mut().unwrap().fill_buf().unwrap().to_vec();
    assert_eq!(String::from_utf8(reply).unwrap(), "(\n(define-fun h ((x Int)) Int x)\n)\n");
    drop(client.input);
    assert!(client.child.wait().unwrap().success());
}

#[test]
fn a_client_in_the_style_of_synduce() {
    // It names a file first, and leaves standard input open.
    let file = tempfile::Builder::new().prefix("in_").suffix(".sl").tempfile().unwrap();
    std::fs::write(&file, format!("(set-logic DTLIA)\n{NEXT}")).unwrap();
    let flags =
        "--lang sygus --sygus-enum smart --no-sygus-pbe --seed 3 --tlimit 0 --incremental --lang=sygus1";
    let client = Client::start(&format!("{} {flags}", file.path().display()));
    assert_eq!(client.end(), (ANSWER.to_owned(), 0));
}

#[test]
fn every_command_is_acknowledged_on_request() {
    let mut client = Client::start("-");
    client.ask("(set-option :print-success true)", "success\n");
    client.ask("(set-option :produce-models true) (push 1)", "success\nsuccess\n");
    client.ask("(echo \"a \"\"b\"\"\") (get-info :other)", "\"a \"\"b\"\"\"\nunsupported\n");
    client.ask(NEXT, &format!("success\nsuccess\nsuccess\n{ANSWER}"));
    client.ask("(push 1) (constraint (= (f 0) 0)) (check-synth)", "success\nsuccess\ninfeasible\n");
    client.ask("(pop 1) (check-synth)", &format!("success\n{ANSWER}"));
    client.ask(&format!("(reset) {NEXT}"), ANSWER);
    client.ask(
        "(set-option :print-success true) (pop 1)",
        "success\n(error \"cannot pop 1, with 0 pushed\")\n",
    );
    assert_eq!(client.end(), (String::new(), 1));
}

#[test]
fn a_query_that_times_out_spoils_no_other() {
    let mut client = Client::start("--tlimit-per 300");
    for hard in [FERMAT, COLLATZ] {
        client.ask(&format!("(push 1) {hard} (pop 1)"), "fail\n");
        client.ask(&format!("(set-option :tlimit-per 0) {NEXT} (reset)"), ANSWER);
    }
    client.ask("(exit)", "");
    assert_eq!(client.end(), (String::new(), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_of_a_search_outlives_its_reply() {
    let mut client = Client::start("--jobs 4");
    let id = client.child.id();
    let threads = || std::fs::read_dir(format!("/proc/{id}/task")).unwrap().count();
    let children = || std::fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap();
    client.ask("(echo \"\")", "\"\"\n");
    let idle_threads = threads();

    // Forty doublings make a string that neither Z3 nor the evaluator can be interrupted on.
    let doubled = format!(
        "(define-fun d ((x String)) String (str.++ x x)) (synth-fun f ((x String)) Int) (declare-var s String)
         (constraint (= (f s) (str.len {}(str.++ s \"a\"){}))) (check-synth)",
        "(d ".repeat(40),
        ")".repeat(40)
    );
    for (limit, problem, reply) in [(300, &*doubled, "fail\n"), (300, FERMAT, "fail\n"), (0, NEXT, ANSWER)] {
        // The echo comes once the program has done all that it does after the reply.
        let commands = format!("(set-option :tlimit-per {limit}) {problem} (reset) (echo \"\")");
        client.ask(&commands, &format!("{reply}\"\"\n"));
        assert_eq!((threads(), children()), (idle_threads, String::new()), "{problem}");
    }

    // A search that is still running does show.
    client.ask(FERMAT, "");
    while children().is_empty() {
        assert!(client.child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    client.send("TERM");
    assert_eq!(client.end(), (String::new(), 143));
}

#[test]
fn signals_and_a_closed_pipe_end_a_search() {
    for (strategy, problem) in [("auto", FERMAT), ("symbolic", FERMAT), ("horn", COLLATZ), ("ice", COLLATZ)] {
        let clients = [Some("INT"), Some("TERM"), None].map(|signal| {
            let mut client = Client::start(&format!("--strategy {strategy}"));
            client.ask(&format!("(echo \"\") {problem}"), "\"\"\n");
            (client, signal)
        });
        std::thread::sleep(Duration::from_millis(200));
        let ends = clients.map(|(mut client, signal)| {
            match signal {
                Some(signal) => client.send(signal),
                None => client.output = None,
            }
            client.end()
        });
        assert_eq!(ends, [130, 143, 141].map(|status| (String::new(), status)), "{strategy}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_does_not_cut_a_long_reply() {
    let (mut client, long) = (Client::start(""), format!("\"{}\"", "x".repeat(500_000)));
    client.ask(&format!("(echo {long})"), "");
    client.output.as_mut().unwrap().fill_buf().unwrap();
    client.send("TERM");
    let (reply, status) = client.end();
    assert_eq!((reply.len(), status), (long.len() + 1, 143));
}

#[test]
fn a_mistake_in_a_pipe_is_located_and_one_in_a_file_comes_first() {
    let script = format!("{NEXT}\n(constraint (f k))\n(check-synth)");
    let piped = cargo_bin_cmd!().write_stdin(&*script).assert().code(1).stdout(ANSWER);
    assert!(String::from_utf8_lossy(&piped.get_output().stderr).contains("<stdin>:2:13"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    cargo_bin_cmd!().arg(file.path()).assert().code(1).stdout("");
    cargo_bin_cmd!().write_stdin("").assert().code(1);
    cargo_bin_cmd!().write_stdin("(set-logic ALL) (exit) )").assert().success().stdout("");
}

#[test]
fn tuning_flags_get_a_note_and_others_are_refused() {
    let run = |flags: &str| cargo_bin_cmd!().args(flags.split(' ')).write_stdin(NEXT).assert();
    run("--sygus-si all --sygus-pbe -")
        .stdout(ANSWER)
        .stderr("note: ignoring cvc5's tuning: --sygus-si --sygus-pbe\n");
    run("--sygus-out=sygus-standard --no-sygus-stream -q").success().stdout(ANSWER).stderr("");
    for flags in
        ["--sygus-rr", "--sygus-out status", "--sygus-si", "--lang tptp", "--dump-models", "--tlimit=1s"]
    {
        run(flags).code(2).stdout("");
    }
    cargo_bin_cmd!()
        .args(["--tlimit=200", "-q"])
        .write_stdin(FERMAT)
        .assert()
        .success()
        .stdout("fail\n")
        .stderr("");
}
