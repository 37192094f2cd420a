"""Small scenes for the tests of the exports."""

import numpy as np

import somwidget as sw
from somwidget.scene.frame import Frame
from somwidget.scene.look import Look
from somwidget.scene.scene import Scene
from somwidget.scene.subject import Subject

MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def scene_of(som, data, clusters=None, **look):
    return Scene(Frame.of(som.state().codebook, Subject(data)), Look(**look), clusters)


def training(data, look, n_frames=5, **parameters):
    """Give evenly spaced steps of a run, each with its scene."""
    run, frames = sw.Run(sw.SOM(random_state=0, **parameters), data), []
    for step in np.linspace(0, run.n_steps, n_frames).astype(int).tolist():
        if step > run.step:
            run.advance(step - run.step)
        frames.append((step, scene_of(run.snapshot(), data, **look)))
    return frames


def marked(shape, row, column):
    """Give a rect map on which one node stands out, and data that lies on that node alone."""
    prototypes = np.zeros((*shape, 1))
    prototypes[row, column] = 1
    return sw.SOM.from_prototypes(prototypes.reshape(-1, 1), shape=shape, grid="rect"), [[1.0]]
