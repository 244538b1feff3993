"""The output layer of distilgpt2, against PyTorch and the filters of Transformers.

It needs torch and transformers, and downloads the model.
"""

import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

import softmax_cli

MODEL, PROMPT = "distilbert/distilgpt2", "The capital of France is"
FILTERS = [
    {"top_k": 5},
    {"top_k": 50},
    {"top_p": 0.5},
    {"top_p": 0.9},
    {"top_k": 50, "top_p": 0.9},
]
WARPERS = {"top_k": TopKLogitsWarper, "top_p": TopPLogitsWarper}


@torch.no_grad()
def main():
    model = AutoModelForCausalLM.from_pretrained(MODEL).eval()
    tokens = AutoTokenizer.from_pretrained(MODEL)(PROMPT, return_tensors="pt").input_ids
    hidden = model.transformer(tokens).last_hidden_state[:, -1]
    logits = model.lm_head(hidden)
    layer = {"hidden": hidden[0].numpy(), "W2": model.lm_head.weight.detach().numpy()}
    for settings in [{}, *FILTERS]:
        scores = logits
        for name, value in settings.items():
            scores = WARPERS[name](value)(tokens, scores)
        theirs = scores.softmax(dim=-1)[0].numpy()
        worked = softmax_cli.explain(**layer, layout="CxH", **settings)
        ours = worked.filtered if settings else worked.probabilities
        is_same = ((ours > 0) == (theirs > 0)).all()
        gap = abs(ours - theirs).max()
        print(f"{settings or 'no filter'}: same classes {is_same}, largest difference {gap:.0e}")


if __name__ == "__main__":
    main()
