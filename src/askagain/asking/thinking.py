"""Telling a reply whose token limit went on thinking."""

from askagain.reading.reasoning import without_reasoning
from askagain.serving.calls import Reply

_STRAY_TOKENS = 32  # special tokens, and the error in one reply's part of a shared count


def thought(reply: Reply) -> bool:
    """Some servers hide reasoning without a word, but still count its tokens."""
    unspelt = (reply.reply_tokens or 0) - len(reply.text.encode())
    return reply.reasoned or unspelt > _STRAY_TOKENS or without_reasoning(reply.text) != reply.text


def cut_off_by_thinking(reply: Reply) -> bool:
    return reply.finish == "length" and (not reply.text or thought(reply))
