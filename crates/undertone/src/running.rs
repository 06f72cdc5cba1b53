//! Runs passages through the network, in passes of the size that suits the backend.

use futures_util::future::join_all;
use undertone_nets::transfer::{Review, Transfer};
use undertone_nets::{Backend, Batch, Core, Encoding, Passage, PassageLogits, Prompt};

use crate::model::Network;
use crate::passes::passes;
use crate::transfer::TransferSpec;
use crate::{Model, Result};

/// Prompts past this many rows are asked in further passes, which bounds a pass's memory.
const MAX_ROWS: usize = 1024;

/// Further prompts about a passage, from its index and its first answers. They cost no second encoding of its text.
pub(crate) type FollowUp<'a> = &'a (dyn Fn(usize, &PassageLogits) -> Vec<Prompt> + Sync);

/// Some passages of a call.
#[derive(Clone, Copy)]
pub struct Share<'a> {
    passages: &'a [Passage],
    /// The first one's index in the call.
    first: usize,
    follow_up: Option<FollowUp<'a>>,
}

/// Calls [`Model::run_share`] for each share, on several threads, and joins the results in order.
pub type Spread<B> = fn(&Model<B>, Vec<Share>) -> Result<Vec<PassageLogits>>;

impl<B: Backend> Model<B> {
    /// The network's outputs for each passage.
    pub async fn run(&self, passages: &[Passage]) -> Result<Vec<PassageLogits>> {
        self.run_and_follow_up(passages, None).await
    }

    /// The same, where the answers to a passage's follow-ups come after those to its own prompts.
    pub(crate) async fn run_and_follow_up(
        &self,
        passages: &[Passage],
        follow_up: Option<FollowUp<'_>>,
    ) -> Result<Vec<PassageLogits>> {
        let mut next = 0;
        let shares = passes(passages, self.backend().batch_rows(), Passage::rows).map(|passages| {
            next += passages.len();
            Share { passages, first: next - passages.len(), follow_up }
        });
        let shares: Vec<_> = shares.collect();
        if let Some(spread) = self.spread.filter(|_| shares.len() > 1) {
            return spread(self, shares);
        }
        let mut logits = Vec::new();
        for together in shares.chunks(self.backend().passes_at_once(follow_up.is_some())) {
            for answers in join_all(together.iter().map(|&share| self.run_share(share))).await {
                logits.extend(answers?);
            }
        }
        Ok(logits)
    }

    /// The network's outputs for one share's passages.
    pub async fn run_share(&self, Share { passages, first, follow_up }: Share<'_>) -> Result<Vec<PassageLogits>> {
        let core = match (&self.network, &self.spec().transfer) {
            (Network::Prompted(core), _) => core,
            (Network::CrossLingual(_, network), Some(spec)) => return self.run_transfer(network, spec, passages).await,
            (Network::CrossLingual(..), None) => unreachable!("the network follows the description"),
        };
        let (backend, fits) = (self.backend(), |passage: &Passage| passage.rows() <= MAX_ROWS);
        if follow_up.is_none() && passages.iter().all(fits) {
            return Ok(core.forward(backend, passages)?.read(backend, passages).await?);
        }
        let (mut openings, mut later) = (passages.to_vec(), Vec::new());
        for (owner, passage) in openings.iter_mut().enumerate().filter(|(_, passage)| !fits(passage)) {
            later.extend(passage.prompts.drain(1..).map(|prompt| (owner, prompt)));
        }
        let (outputs, encoding) = core.encode(backend, &openings)?;
        let mut logits = outputs.read(backend, &openings).await?;
        self.ask(core, &encoding, passages, &later, &mut logits).await?;
        let follow_ups = logits.iter().enumerate().flat_map(|(owner, logits)| {
            let prompts = follow_up.into_iter().flat_map(move |follow_up| follow_up(first + owner, logits));
            prompts.map(move |prompt| (owner, prompt))
        });
        let follow_ups: Vec<_> = follow_ups.collect();
        self.ask(core, &encoding, passages, &follow_ups, &mut logits).await?;
        Ok(logits)
    }

    /// Adds the answer to each prompt to the `logits` of the passage whose index it comes with.
    async fn ask(
        &self,
        core: &Core<B>,
        encoding: &Encoding<B>,
        passages: &[Passage],
        prompts: &[(usize, Prompt)],
        logits: &mut [PassageLogits],
    ) -> Result<()> {
        for pass in passes(prompts, MAX_ROWS, |(_, prompt)| prompt.pieces.len()) {
            let (mut owners, mut asked) = (Vec::new(), Vec::new());
            for own in pass.chunk_by(|a, b| a.0 == b.0) {
                let (owner, prompts) = (own[0].0, own.iter().map(|(_, prompt)| prompt.clone()).collect());
                asked.push(Passage { pieces: passages[owner].pieces.clone(), prompts, ..Passage::default() });
                owners.push(owner);
            }
            let lists = owners.iter().zip(&asked).map(|(&owner, passage)| (owner, &passage.prompts[..]));
            let answers = core.ask(self.backend(), encoding, lists)?.read(self.backend(), &asked).await?;
            owners.into_iter().zip(answers).for_each(|(owner, answers)| logits[owner].extend(answers));
        }
        Ok(())
    }

    /// A cross-lingual network's class logits for the tokens that each prompt sees.
    async fn run_transfer(
        &self,
        network: &Transfer<B>,
        spec: &TransferSpec,
        pass: &[Passage],
    ) -> Result<Vec<PassageLogits>> {
        struct Seen {
            states: Vec<f32>,
            topic: Vec<f32>,
            appended: Vec<[u32; 2]>,
        }
        let texts: Vec<_> =
            pass.iter().map(|passage| Passage { pieces: passage.pieces.clone(), ..Passage::default() }).collect();
        let (encoder, mut seen) = (&self.spec().encoder, Vec::new());
        for (passage, states) in pass.iter().zip(self.states(&texts, encoder.num_hidden_layers).await?) {
            let (topic, end, width) = (spec.topic(&passage.pieces), passage.pieces.len() - 1, encoder.hidden_size);
            for prompt in &passage.prompts {
                let rows = || [0].into_iter().chain(prompt.view.clone().unwrap_or(1..end)).chain([end]);
                let pieces: Vec<_> = rows().map(|row| passage.pieces[row]).collect();
                seen.push(Seen {
                    states: rows().flat_map(|row| &states[row * width..][..width]).copied().collect(),
                    topic: topic.clone(),
                    appended: spec.fit(spec.matches(&pieces, &self.spec().vocabulary), pieces.len()),
                });
            }
        }
        let reviews = seen.iter().map(|Seen { states, topic, appended }| Review { states, topic, appended });
        let [logits, _] = network.forward(self.backend(), &reviews.collect::<Vec<_>>())?;
        let logits = self.backend().read(&[&logits]).await?.concat();
        let mut logits = logits.chunks(self.spec().core().label_words).map(Vec::from);
        let answer = |passage: &Passage| PassageLogits {
            words: logits.by_ref().take(passage.prompts.len()).collect(),
            ..PassageLogits::default()
        };
        Ok(pass.iter().map(answer).collect())
    }

    /// The states of each passage's rows after the encoder's first `layers` layers.
    pub async fn states(&self, passages: &[Passage], layers: usize) -> Result<Vec<Vec<f32>>> {
        let encoder = self.network.encoder();
        let (backend, mut states, width) = (self.backend(), Vec::new(), self.spec().encoder.hidden_size);
        for pass in passes(passages, backend.batch_rows(), Passage::rows) {
            let rows = encoder.states(backend, &Batch::new(pass).tokens, layers)?;
            let read = backend.read(&[&rows]).await?;
            let mut values = &read[0][..];
            states.extend(
                pass.iter().map(|passage| values.split_off(..passage.rows() * width).unwrap_or_default().to_vec()),
            );
        }
        Ok(states)
    }
}
