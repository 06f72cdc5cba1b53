//! wgpu against the CPU, in each arithmetic.

use anyhow::{Result, ensure};
use pollster::block_on;
use undertone::{Model, Options, Post};
use undertone_cpu::Cpu;
use undertone_gpu::{Arithmetic, Gpu};
use undertone_nets::Backend;
use undertone_nets::conformance::Check;

use crate::{Table, time};

const BATCHES: [usize; 3] = [1, 32, 256];
/// A software adapter would take minutes over more.
const MOST_IN_SOFTWARE: usize = 1;
/// Enough posts for the shape of many rows.
const COMPARED: usize = 10;
const MOST_DIFFERENCE: f32 = 0.1;

fn posts(count: usize) -> Vec<Post> {
    let things = ["parcel", "battery", "waiter at the corner table", "update of last week", "room"];
    let verdicts = ["was a delight", "let us down badly", "is much as described", "works, though not for long"];
    let text = |at: usize| format!("The {} {}, on day {at}.", things[at % things.len()], verdicts[at % verdicts.len()]);
    (0..count).map(|at| Post { text: text(at), ..Post::default() }).collect()
}

fn scores(model: &Model<impl Backend>, posts: &[Post]) -> Result<Vec<f32>> {
    let results = block_on(model.sentiment(posts, Options::default()))?;
    results.into_iter().map(|result| Ok(result?.verdict.score.unwrap_or(f32::NAN))).collect()
}

fn speeds(model: &Model<impl Backend>, most: usize) -> Result<String> {
    let speed = |count: usize| {
        let posts = posts(count);
        Ok(format!("{:.1} ms for {count}", 1e3 * time(|| scores(model, &posts).map(drop))?))
    };
    Ok(BATCHES.into_iter().filter(|&count| count <= most).map(speed).collect::<Result<Vec<_>>>()?.join("; "))
}

fn agreement(gpu: &Model<Gpu>, cpu: &Model<Cpu>) -> Result<String> {
    let posts = posts(COMPARED);
    let (got, want) = (scores(gpu, &posts)?, scores(cpu, &posts)?);
    let gaps: Vec<_> = got.iter().zip(want).map(|(got, want)| (got - want).abs()).collect();
    ensure!(gaps.iter().all(|gap| *gap < MOST_DIFFERENCE), "scores differ by {gaps:?}");
    ensure!(scores(gpu, &posts[..1])? == got[..1], "a post's score depends on its batch");
    Ok(format!("scores within {:.3}, and the same alone as in a batch", gaps.into_iter().fold(0.0, f32::max)))
}

pub fn check(table: &mut Table, file: &[u8]) {
    let on_cpu = || Model::open(file, Cpu::default());
    table.row("CPU, one thread: speed", || speeds(&on_cpu()?, usize::MAX));
    table.row("wgpu: adapter", || {
        let gpu = block_on(Gpu::new())?;
        Ok(format!("{}, with {:?} by default", gpu.adapter().0, gpu.arithmetic()))
    });
    for arithmetic in [Arithmetic::Floats, Arithmetic::Integers] {
        let Ok(gpu) = block_on(Gpu::with(Some(arithmetic))) else { return };
        let name = |what: &str| format!("wgpu, {arithmetic:?}: {what}");
        let on_gpu = || Model::open(file, gpu.clone());
        table.row(&name("each operation"), || Ok(Check { backend: &gpu }.all().map(|()| "conforms".into())?));
        table.row(&name("against the CPU"), || agreement(&on_gpu()?, &on_cpu()?));
        let (what, most) = match gpu.adapter() {
            (_, true) => ("time in software, which is no GPU's speed", MOST_IN_SOFTWARE),
            (_, false) => ("speed", usize::MAX),
        };
        table.row(&name(what), || speeds(&on_gpu()?, most));
    }
}
