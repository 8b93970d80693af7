"""Read an explorer as a learner would."""


def press(explorer, button, **moves):
    """The finished frame after pressing a button and then moving some controls."""
    explorer.buttons[button].click()
    return (explorer.set(**moves) if moves else explorer).wait()


def percentages(frame):
    """The bars of a frame, by outcome and then by method."""
    return {
        outcome: {row["method"]: 100 * row["estimate"] for row in rows}
        for outcome, rows in frame.data.items()
    }
