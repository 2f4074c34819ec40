"""What a neural model's score adds to ESPnet's lists, as an extra score with a tuned weight.

    python benchmarks/lm_neural.py [MODEL]

It needs torch and transformers, and scores every eighth list with distilgpt2. MODEL is a language
model of the English text; without it, one is trained.
"""

import copy
import sys
from dataclasses import replace

import torch
from harness import DATA
from lm_untuned import all_text
from transformers import AutoModelForCausalLM, AutoTokenizer

import stringsom as ss
from stringsom.formats import read_hypotheses
from stringsom.lm import LanguageModel

NAME = "distilbert/distilgpt2"


@torch.no_grad()
def log_probabilities(network, tokenizer, texts):
    start = tokenizer.eos_token
    sentences = [f"{start}{text.capitalize()}." for text in texts]
    batch = tokenizer(sentences, return_tensors="pt", padding=True)
    logits = network(**batch).logits[:, :-1]
    scores = logits.gather(2, batch.input_ids[:, 1:, None])[..., 0] - logits.logsumexp(2)
    return (scores * batch.attention_mask[:, 1:]).sum(1).tolist()


def main():
    tokenizer = AutoTokenizer.from_pretrained(NAME, pad_token="<|endoftext|>")
    network = AutoModelForCausalLM.from_pretrained(NAME).eval()
    plain = [
        list(read_hypotheses(DATA / "nbest" / f"librispeech-{part}.jsonl.gz"))[::8]
        for part in ("tune", "test")
    ]
    scored = [
        [
            replace(item, extra={"gpt2": log_probabilities(network, tokenizer, item.texts)})
            for item in lists
        ]
        for lists in plain
    ]
    default = ss.load(sys.argv[1]) if sys.argv[1:] else LanguageModel().fit(all_text("english"))
    models = {
        "A model that knows no words": LanguageModel("ngram").fit(["0"]),
        "Word 3-gram": LanguageModel("ngram").fit(["0"], ngram=default.ngram_),
        "`default`": default,
    }
    print("| Model | Alone | With distilgpt2 | 95% interval of its gain |\n|---|---|---|---|")
    for name, model in models.items():
        alone, both = (copy.copy(model).tune(tune).evaluate(test) for tune, test in (plain, scored))
        interval = "{:.2f} to {:.2f}".format(*(100 * end for end in both.gain_interval))
        print(f"| {name} | {100 * alone.wer:.2f} | {100 * both.wer:.2f} | {interval} |")
    print(f"\nTuned on {len(plain[0])} lists: {both}")


if __name__ == "__main__":
    main()
