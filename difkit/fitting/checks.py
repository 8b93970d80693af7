"""The checks of a fitted model that a reviewer expects. They are methods of `IRTFit`."""

from collections.abc import Iterable
from typing import Literal, overload

import pandas as pd

from difkit import charts
from difkit.fitting.fitted import Fitted
from difkit.fitting.information import information_table
from difkit.fitting.item_fit import item_fit_curves, item_fit_table
from difkit.fitting.local_dependence import q3_matrix, q3_table
from difkit.fitting.model_fit import model_fit_by_group, model_fit_series, residual_correlations
from difkit.results import Chart

ITEMS_SHOWN = 8


class Checks(Fitted):
    """Four checks, each with its chart."""

    def item_fit(self, *, by_group: bool = False) -> pd.DataFrame:
        """Test each item's curve: S-X2.

        People are sorted by their total score, and each answer's count O is compared with the
        count E that the model expects there: S-X2 = sum of (O - E)^2 / E. Cells that expect less
        than one person are merged. The df are the free cells less the item's parameters.

        Arguments:
            by_group: give a row for each item and group. By default the groups' tests are summed.

        Returns:
            A row per item: s_x2, df, p, rmsea, p_adjusted (Benjamini-Hochberg) and note.

        References:
            Orlando, M., and Thissen, D. (2000). Likelihood-based item-fit indices for dichotomous
                item response theory models. Applied Psychological Measurement, 24, 50-64.
            Kang, T., and Chen, T. T. (2008). Performance of the generalized S-X2 item fit index
                for polytomous IRT models. Journal of Educational Measurement, 45, 391-406.

        >>> import difkit as dk
        >>> fit = dk.fit_irt(dk.designs.harpole(dif_size=0).sample(seed=1), "2pl")
        >>> bool((fit.item_fit()["p_adjusted"] < 0.05).any())
        False
        """
        return item_fit_table(self, by_group)

    def item_fit_curves(self, items: Iterable[str] | None = None) -> pd.DataFrame:
        """The observed and expected mean answer against the total score, at up to ten points.

        Answers count from 0, for an item's lowest.

        Arguments:
            items: the items' names; by default all.

        Returns:
            A row per point: item, group, total, n, observed, expected, and the se of observed.

        >>> import difkit as dk
        >>> dk.fit_irt(dk.datasets.phq9()).item_fit_curves().columns.tolist()
        ['item', 'group', 'total', 'n', 'observed', 'expected', 'se']
        """
        return item_fit_curves(
            self, self.data.positions(self.data.items if items is None else items)
        )

    def plot_item_fit(self, items: Iterable[str] | None = None) -> Chart:
        """Chart the observed against the expected curves.

        Arguments:
            items: the items' names; by default the eight with the smallest p in `item_fit`.

        >>> import difkit as dk
        >>> chart = dk.fit_irt(dk.datasets.phq9()).plot_item_fit()
        """
        if items is None:
            items = (
                self.item_fit()
                .sort_values(["p", "rmsea"], ascending=[True, False])
                .index[:ITEMS_SHOWN]
            )
        return charts.fit_curves(self.item_fit_curves(items))

    @overload
    def model_fit(self, *, by_group: Literal[False] = False) -> pd.Series: ...
    @overload
    def model_fit(self, *, by_group: Literal[True]) -> pd.DataFrame: ...

    def model_fit(self, *, by_group: bool = False) -> pd.Series | pd.DataFrame:
        """Test the whole model: M2, which for ordered items is C2.

        It compares each answer's share, and each pair of items' mean product, with the model's.

            RMSEA = sqrt(max(M2 - df, 0) / (df (n - 1))), with n the people in an average group
            SRMSR = the root mean square of observed minus expected correlations
            CFI   = 1 - max(M2 - df, 0) / (the same excess if the items were independent)

        Arguments:
            by_group: give a row for each group, which asks whether this kind of model fits there,
                whatever its parameters. By default one test covers all groups, and so also
                whether the items that are held equal are equal.

        Returns:
            m2, df, p, rmsea, srmsr, cfi, and the 90% interval rmsea_low to rmsea_high. The CFI is
            NaN if the model fits no better than independent items.

        References:
            Maydeu-Olivares, A., and Joe, H. (2005). Limited- and full-information estimation and
                goodness-of-fit testing in 2^n contingency tables. JASA, 100, 1009-1020.
            Cai, L., and Monroe, S. (2014). A new statistic for evaluating item response theory
                models for ordinal data. CRESST Report 839.

        >>> import difkit as dk
        >>> fit = dk.fit_irt(dk.designs.harpole(dif_size=0).sample(seed=1), "2pl")
        >>> bool(fit.model_fit()["rmsea"] < 0.02)
        True
        """
        return model_fit_by_group(self) if by_group else model_fit_series(self)

    def plot_model_fit(self) -> Chart:
        """Chart where the model misses: each pair's observed minus expected correlation.

        >>> import difkit as dk
        >>> chart = dk.fit_irt(dk.datasets.phq9()).plot_model_fit()
        """
        return charts.pair_map(
            residual_correlations(self), "Where the model misses", "Residual correlation"
        )

    def local_dependence(self, *, by_group: bool = False) -> pd.DataFrame:
        """Find pairs of items that share more than the trait: Yen's Q3.

        Q3 is the correlation of two items' residuals, answer - E[answer | EAP score]. It is a
        little negative under a true model, so `adjusted` subtracts the mean of all pairs. A pair
        is flagged if that is above 0.2, and beyond chance at 5% for all pairs together.

        Arguments:
            by_group: give a row for each group and pair. By default the residuals are pooled.

        Returns:
            A row per pair (item, other): q3, adjusted, n (who answered both), flagged and note.

        References:
            Yen, W. M. (1984). Effects of local item dependence on the fit and equating performance
                of the three-parameter logistic model. Applied Psychological Measurement, 8,
                125-145.
            Christensen, K. B., Makransky, G., and Horton, M. (2017). Critical values for Yen's Q3.
                Applied Psychological Measurement, 41, 178-194.

        >>> import difkit as dk
        >>> pairs = dk.fit_irt(dk.datasets.verbal_aggression()).local_dependence()
        >>> len(pairs), bool(pairs["flagged"].any())
        (276, True)
        """
        return q3_table(self, by_group)

    def plot_local_dependence(self) -> Chart:
        """Chart each pair's adjusted Q3.

        >>> import difkit as dk
        >>> chart = dk.fit_irt(dk.datasets.phq9()).plot_local_dependence()
        """
        return charts.pair_map(q3_matrix(self), "Local dependence", "Q3 minus its mean")

    def information(
        self, items: Iterable[str] | None = None, theta: Iterable[float] | None = None
    ) -> pd.DataFrame:
        """How precisely the test measures at each theta.

        The information is the sum over items and answers of P'(theta)^2 / P(theta), and a score's
        standard error is about 1 / sqrt(information).

        Arguments:
            items: the items to count, such as one booklet's; by default all.
            theta: the values of the trait; by default -4 to 4 in steps of 0.1.

        Returns:
            A row per group and theta: information, se, as_taken (in which each item counts by the
            share of the group that answered it) and n_items (those that have a curve there).

        Reference:
            Samejima, F. (1969). Estimation of latent ability using a response pattern of graded
                scores. Psychometrika Monograph Supplement, 17.

        >>> import difkit as dk
        >>> table = dk.fit_irt(dk.datasets.phq9()).information(theta=[-2, 2])
        >>> bool(table["se"].iloc[0] > table["se"].iloc[1])  # it tells little about the cheerful
        True
        """
        return information_table(self, items, theta)

    def plot_information(self, items: Iterable[str] | None = None) -> Chart:
        """Chart each group's test information.

        Arguments:
            items: the items to count. By default all do, by the share of people who answered them.

        >>> import difkit as dk
        >>> chart = dk.fit_irt(dk.datasets.phq9()).plot_information()
        """
        table = self.information(items)["as_taken" if items is None else "information"]
        curves = table.unstack("group")[list(self.data.groups)]
        title = "Test information" + (
            ", for the items that people answered" if items is None else ""
        )
        return charts.column_lines(curves, title, "Latent trait", "Information")
