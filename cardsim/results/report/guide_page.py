"""A guide's page, which prints on one sheet."""

from matplotlib.axes import Axes

from cardsim.results.guide import Guide
from cardsim.results.report.template import draw_picture, fill_page


def render_guide(guide: Guide) -> str:
    def small_chart(ax: Axes) -> Axes:
        ax.figure.figure.set_size_inches(5.2, 2.5)
        return guide.plot(ax)

    return fill_page(
        "guide.html",
        title=guide._title(),
        introduction=guide._introduction(),
        tips=guide._examples(),
        chart=draw_picture(small_chart),
        comparison=guide._comparison(),
        method=guide._method(),
        command=guide.command,
    )
