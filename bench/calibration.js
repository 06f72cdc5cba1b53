/** From 0 to 1, over ten bins of the confidence that the caller sees. An answer is a result with its `gold` label. */
export function calibrationError(answers) {
  const [gaps, confident] = [new Array(10).fill(0), answers.filter(({ probabilities }) => probabilities)];
  for (const { label, gold, probabilities } of confident) {
    gaps[Math.min(9, Math.floor(10 * probabilities[label]))] += probabilities[label] - Number(label === gold);
  }
  return gaps.reduce((total, gap) => total + Math.abs(gap), 0) / confident.length;
}
