//! Records the operations of a pass, and runs their backward passes in reverse.
//!
//! Candle's own backward pass zeroes a tensor for every gradient and adds to it, which took a sixth of a step. Here a
//! gradient is moved into place, and added to only where a value was used twice.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use candle_core::{Result, Tensor, TensorId};

/// Gradients of type `G`, by the tensor that they belong to.
pub(crate) type Gradients<G> = HashMap<TensorId, G>;
type Step<G> = Box<dyn FnOnce(&mut Gradients<G>) -> Result<()> + Send>;

/// The operations so far that depend on a variable. Models without gradients share it between threads.
pub(crate) struct Tape<G>(Mutex<Recorded<G>>);

struct Recorded<G> {
    steps: Vec<Step<G>>,
    outputs: HashSet<TensorId>,
}

impl<G> Default for Recorded<G> {
    fn default() -> Self {
        Self { steps: Vec::new(), outputs: HashSet::new() }
    }
}

impl<G> Tape<G> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    fn lock(&self) -> MutexGuard<'_, Recorded<G>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a gradient flows into the tensor.
    pub fn tracks(&self, tensor: &Tensor) -> bool {
        tensor.is_variable() || self.lock().outputs.contains(&tensor.id())
    }

    /// If a gradient will flow through `output`, remembers how to pass it on to the inputs.
    pub fn record(
        &self,
        inputs: &[&Tensor],
        output: &Tensor,
        pass_on: impl FnOnce(G, &mut Gradients<G>) -> Result<()> + Send + 'static,
    ) {
        if inputs.iter().any(|input| self.tracks(input)) {
            let (mut recorded, id) = (self.lock(), output.id());
            recorded.outputs.insert(id);
            recorded.steps.push(Box::new(move |all| all.remove(&id).map_or(Ok(()), |gradient| pass_on(gradient, all))));
        }
    }

    /// From the gradients of some outputs to those of the variables. Leaves the tape empty.
    pub fn backward(&self, mut gradients: Gradients<G>) -> Result<Gradients<G>> {
        let recorded = std::mem::take(&mut *self.lock());
        recorded.steps.into_iter().rev().try_for_each(|step| step(&mut gradients))?;
        Ok(gradients)
    }
}
