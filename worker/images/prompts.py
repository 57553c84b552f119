"""Descriptions of each built-in label, in SigLIP's own terms.

They tell the shipped heads about kinds of image that the training set lacks.
"""

# The labels that apply: descriptions of such an image.
PROMPTS = {
    ("Application",): (
        "a screenshot of a software window",
        "a screenshot of a dialog box with buttons",
        "a screenshot of a menu in a desktop application",
        "a screenshot of a web application",
        "a screenshot of a terminal",
        "a screenshot of a code editor",
        "a screenshot of a file tree in a program",
        "a screenshot of a settings form",
        "a screenshot of a camera viewer program",
        "user interface widgets: buttons, sliders and text fields",
    ),
    ("Application", "Parameter Page"): (
        "a control screen with rows of parameters and their values",
        "an epics medm screen with setpoints and readbacks",
        "a screenshot of a table of device names and numeric readings",
        "a control panel screen listing channels, settings and status",
        "a screenshot of a table of process variables",
    ),
    ("Application", "Plot"): (
        "a screenshot of a software window showing a graph",
        "a screenshot of data analysis software with plots",
        "a screenshot of a monitoring dashboard with trend charts",
        "a screenshot of a program with a strip chart",
    ),
    ("Application", "Diagram"): (
        "a scada synoptic screen with pipes, pumps and valves",
        "a control screen showing a schematic of a beamline",
        "a screenshot of a software window showing a block diagram",
    ),
    ("Plot",): (
        "a line graph with axes",
        "a scientific plot",
        "a scatter plot",
        "a histogram",
        "a bar chart",
        "a heat map with axes and a colour bar",
        "an oscilloscope trace",
        "a spectrum with peaks",
        "a 3d surface plot",
    ),
    ("Document",): (
        "a page of text",
        "a page of a scientific paper",
        "a scanned form",
        "an invoice or receipt",
        "a presentation slide with bullet points",
        "a conference poster",
        "a page of handwritten notes",
        "a page of a manual with a table",
    ),
    ("Document", "Plot"): ("a page of a scientific paper with graphs and text",),
    ("Drawing",): (
        "an engineering drawing with dimensions",
        "a technical drawing of a mechanical part",
        "a 3d cad model",
        "a cad rendering of a mechanical assembly",
        "an exploded view of an assembly",
        "a cross section drawing of a machine",
        "a floor plan",
        "a hand-drawn sketch",
        "a 3d rendering of a circuit board",
        "a 3d model of a particle detector",
    ),
    ("Drawing", "Diagram"): (
        "a hand-drawn flow chart on paper",
        "a hand-drawn diagram on a whiteboard",
    ),
    ("Photograph",): (
        "a photo of laboratory equipment",
        "a photo of electronics and cables",
        "a photo of a circuit board",
        "a photo of mechanical parts on a table",
        "a photo of a particle accelerator",
        "a photo of people",
        "a photo of a building or landscape",
        "a photo of an instrument's front panel",
        "a microscope photo",
    ),
    ("Diagram",): (
        "a block diagram",
        "a flow chart",
        "a software architecture diagram with boxes and arrows",
        "a circuit schematic",
        "a wiring diagram",
        "a uml diagram",
        "a schematic diagram with labels and arrows",
        "a timing diagram",
    ),
    ("Undefined",): (
        "a logo",
        "an icon",
        "a blank image",
        "a banner with a name",
        "clip art",
        "a symbol",
        "an abstract pattern",
    ),
}

# Rarer kinds of image, which count for less.
RARE_WEIGHT = 0.35
RARE_PROMPTS = {
    ("Application",): (
        "a screenshot of a toolbar",
        "a screenshot of a drop-down list",
        "a screenshot of a log viewer",
        "a screenshot of a login window",
        "a screenshot of a help page in a browser",
        "a screenshot of a small control window with a few buttons",
        "a screenshot of a properties panel in an editor",
        "a screenshot of a list of files",
    ),
    ("Application", "Parameter Page"): (
        "a dense grid of numeric entry fields and readouts on a control screen",
        "a motor control screen with positions, limits and speeds",
        "a screen listing power supplies with currents and on/off lights",
        "a screenshot of an alarm table with channel names and values",
        "a detector settings screen with many labelled values",
    ),
    ("Application", "Photograph"): ("a screenshot of a program showing a photo from a camera",),
    ("Drawing",): (
        "a cad drawing of a bracket with holes",
        "a 3d rendering of a part on a plain background",
        "a shaded solid model from cad software",
        "a wireframe model",
        "an isometric line drawing of an apparatus",
        "a printed circuit board layout",
        "a rendering of a robot leg",
        "a site plan or map of a facility",
        "assembly instructions with rendered parts",
    ),
    ("Diagram",): (
        "a state machine diagram",
        "a network topology diagram",
        "a logic gate diagram",
        "an optical layout with lenses, mirrors and beams",
        "a diagram of coordinate axes and angles",
        "a pinout diagram of a connector",
        "a tree diagram of classes",
        "a sequence diagram",
        "a piping and instrumentation diagram",
        "a diagram of a beamline's components",
    ),
    ("Document",): (
        "a table of text on a white page",
        "a page of equations",
        "a data sheet",
        "a photo of a printed page",
    ),
    ("Plot",): (
        "a contour plot",
        "a figure with several subplots",
        "a polar plot",
    ),
    ("Photograph",): (
        "a close-up photo of a machined part",
        "a photo of an equipment rack",
        "a photo with labels and arrows added",
    ),
}

# Each description, with its labels and its weight.
ALL_PROMPTS = [
    (text, labels, weight)
    for prompts, weight in ((PROMPTS, 1.0), (RARE_PROMPTS, RARE_WEIGHT))
    for labels, texts in prompts.items()
    for text in texts
]
