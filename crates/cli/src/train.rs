//! `undertone train` and `undertone export`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use undertone_train::recipe::{Method, PictureRecipe, Recipe, SetRecipe, TransferRecipe};
use undertone_train::{BuiltIn, Candle, Checkpoint, Run};

use crate::args::{Export, MethodName, Train};
use crate::{models, report};

pub fn train(args: Train) -> Result<()> {
    let backend = Candle::on(&args.device)?;
    let mut recipe = match &args.recipe {
        Some(path) => Recipe::read(path, args.data.as_deref().unwrap_or(Path::new(".")))?,
        None => {
            let (dev, map) = (args.dev.into_iter().collect(), args.labelled.map.iter().cloned().collect());
            let transfer = args.method.map(|method| TransferRecipe {
                method: if matches!(method, MethodName::Sadan) { Method::Sadan } else { Method::TopicGate },
                unlabelled: args.unlabelled,
                lexicons: args.lexicon,
                ..TransferRecipe::default()
            });
            Recipe {
                transfer,
                picture: Some(PictureRecipe::default()),
                sets: vec![SetRecipe {
                    train: args.files,
                    dev,
                    map,
                    tasks: args.labelled.tasks(),
                    ..SetRecipe::default()
                }],
                ..Recipe::default()
            }
        }
    };
    recipe.base = args.from.or(recipe.base);
    recipe.epochs = args.epochs.or(recipe.epochs);
    recipe.seed = args.seed.unwrap_or(recipe.seed);
    recipe.batch_size = args.batch_size.unwrap_or(recipe.batch_size);
    recipe.learning_rate = args.learning_rate.unwrap_or(recipe.learning_rate);
    if let Some((transfer, rate)) = recipe.transfer.as_mut().zip(args.learning_rate) {
        transfer.learning_rate = rate;
    }
    recipe.bits = args.bits.unwrap_or(recipe.bits);
    recipe.vocabulary.from.extend(args.vocabulary_from);

    let named = |recipe: PathBuf| {
        Path::new("checkpoints").join(recipe.file_name().unwrap_or_default()).with_extension("safetensors")
    };
    let output = args.output.or(args.recipe.clone().map(named)).unwrap_or_default();
    refuse_overwriting(&output, recipe.files_mut().map(|file| &*file).chain(&args.recipe))?;
    let (options, data) = (args.labelled.options(), args.data.as_deref());
    let built_in = BuiltIn { core: models::CORE, picture: models::PICTURE, sarcasm: models::SARCASM };
    let run = Run { recipe, options, data, built_in, backend, output: &output, resume: args.resume };
    if let Some(study) = &run.recipe.study {
        return run.study(study, |variant| println!("{}", report::variant_table(&variant)));
    }
    let outcome = run.train()?;
    println!("{}", report::dev_table(&outcome.exported, Some(&outcome.float)));
    println!("Wrote {}.", output.display());
    if outcome.has_checkpoint {
        println!("Its float weights are in {}.", run.checkpoint_path().display());
    }
    Ok(())
}

pub fn export(args: &Export) -> Result<()> {
    refuse_overwriting(&args.output, [&args.checkpoint].into_iter())?;
    let scores = undertone_train::export::export(&Checkpoint::read(&args.checkpoint)?, args.bits, &args.output)?;
    println!("{}\nWrote {}.", report::dev_table(&scores, None), args.output.display());
    Ok(())
}

fn refuse_overwriting<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    ensure!(
        !inputs.any(|input| input.canonicalize().is_ok_and(|input| input == real)),
        "{} is an input; choose another output",
        output.display()
    );
    Ok(())
}
