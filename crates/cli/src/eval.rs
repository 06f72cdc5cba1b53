//! `undertone eval`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use undertone::Model;
use undertone_cpu::Cpu;
use undertone_train::scoring::eval::Answers;
use undertone_train::{Base, Candle, Checkpoint, Variables};

use crate::args::Eval;
use crate::{models, report, terminal};

pub fn run(args: &Eval) -> Result<()> {
    let taught = args.taught.as_deref().map(models::open_taught).transpose()?;
    let rows = args.labelled.read(&args.files)?;
    let (tasks, map) = (args.answers.tasks(), args.labelled.map.iter().cloned().collect());
    let histories = args.history.read(&args.labelled.reading)?;
    let answer = |path: Option<&Path>| match path {
        Some(path) if Checkpoint::is_one(path) && taught.is_none() => {
            let (base, backend) = (Base::from_checkpoint(&Checkpoint::read(path)?), Candle::on("auto")?);
            let mut weights = Variables::new(base.tensors, backend.device(), 0);
            Answers::new(&Model::new(base.spec, weights.untracked(), backend)?, &rows, &tasks, &map, &histories)
        }
        _ => {
            let model = models::open(path.filter(|path| *path != Path::new("built-in")), Cpu::default())?;
            if let Some(taught) = &taught {
                return Answers::of_taught(&model, taught, &rows, &map);
            }
            [models::PICTURE, models::SARCASM].into_iter().try_for_each(|add_on| models::extend(&model, add_on))?;
            Answers::new(&model, &rows, &tasks, &map, &histories)
        }
    };
    let answers = answer(args.model.as_deref())?;
    let baseline = args
        .baseline
        .as_deref()
        .map(|path| answer(Some(path)).context("the baseline could not be scored"))
        .transpose()?;
    let report = answers.report(baseline.as_ref())?;
    let text = if args.json { terminal::json(&report)? } else { report::eval_text(&report) };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
