"""The literature that a methods paragraph may cite, in APA style."""

from typing import NamedTuple

# In-text citation: reference, with stars around the part in italics.
LITERATURE = {
    "Benjamini & Hochberg, 1995": "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false "
    "discovery rate: A practical and powerful approach to multiple testing. *Journal of the Royal "
    "Statistical Society, Series B, 57*, 289-300.",
    "Bera & Yoon, 1993": "Bera, A. K., & Yoon, M. J. (1993). Specification testing with locally "
    "misspecified alternatives. *Econometric Theory, 9*, 649-658.",
    "Bock & Aitkin, 1981": "Bock, R. D., & Aitkin, M. (1981). Marginal maximum likelihood "
    "estimation of item parameters: Application of an EM algorithm. *Psychometrika, 46*, 443-459.",
    "Buckland et al., 1997": "Buckland, S. T., Burnham, K. P., & Augustin, N. H. (1997). Model "
    "selection: An integral part of inference. *Biometrics, 53*, 603-618.",
    "Cai & Monroe, 2014": "Cai, L., & Monroe, S. (2014). *A new statistic for evaluating item "
    "response theory models for ordinal data* (CRESST Report 839). University of California.",
    "Choi et al., 2011": "Choi, S. W., Gibbons, L. E., & Crane, P. K. (2011). lordif: An R package "
    "for detecting differential item functioning using iterative hybrid ordinal logistic "
    "regression/item response theory and Monte Carlo simulations. *Journal of Statistical "
    "Software, 39*(8), 1-30.",
    "Dorans & Holland, 1993": "Dorans, N. J., & Holland, P. W. (1993). DIF detection and "
    "description: Mantel-Haenszel and standardization. In P. W. Holland & H. Wainer (Eds.), "
    "*Differential item functioning* (pp. 35-66). Erlbaum.",
    "Glas, 1998": "Glas, C. A. W. (1998). Detection of differential item functioning using "
    "Lagrange multiplier tests. *Statistica Sinica, 8*, 647-667.",
    "Green et al., 1989": "Green, B. F., Crone, C. R., & Folk, V. G. (1989). A method for studying "
    "differential distractor functioning. *Journal of Educational Measurement, 26*, 147-160.",
    "Holland & Thayer, 1988": "Holland, P. W., & Thayer, D. T. (1988). Differential item "
    "performance and the Mantel-Haenszel procedure. In H. Wainer & H. I. Braun (Eds.), *Test "
    "validity* (pp. 129-145). Erlbaum.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "*Scandinavian Journal of Statistics, 6*, 65-70.",
    "Kang & Chen, 2008": "Kang, T., & Chen, T. T. (2008). Performance of the generalized S-X² item "
    "fit index for polytomous IRT models. *Journal of Educational Measurement, 45*, 391-406.",
    "Liu & Xie, 2020": "Liu, Y., & Xie, J. (2020). Cauchy combination test: A powerful test with "
    "analytic p-value calculation under arbitrary dependency structures. *Journal of the American "
    "Statistical Association, 115*, 393-402.",
    "Maydeu-Olivares & Joe, 2005": "Maydeu-Olivares, A., & Joe, H. (2005). Limited- and "
    "full-information estimation and goodness-of-fit testing in 2ⁿ contingency tables: A unified "
    "framework. *Journal of the American Statistical Association, 100*, 1009-1020.",
    "Orlando & Thissen, 2000": "Orlando, M., & Thissen, D. (2000). Likelihood-based item-fit "
    "indices for dichotomous item response theory models. *Applied Psychological Measurement, 24*, "
    "50-64.",
    "Rousseeuw & Van Driessen, 2006": "Rousseeuw, P. J., & Van Driessen, K. (2006). Computing LTS "
    "regression for large data sets. *Data Mining and Knowledge Discovery, 12*, 29-45.",
    "Yen, 1984": "Yen, W. M. (1984). Effects of local item dependence on the fit and equating "
    "performance of the three-parameter logistic model. *Applied Psychological Measurement, 8*, "
    "125-145.",
    "Zieky, 1993": "Zieky, M. (1993). Practical questions in the use of DIF statistics in test "
    "development. In P. W. Holland & H. Wainer (Eds.), *Differential item functioning* "
    "(pp. 337-347). Erlbaum.",
}


class Reference(NamedTuple):
    before: str
    italic: str
    after: str


def cited_in(text: str) -> list[Reference]:
    """The references of the works that this text cites, in alphabetical order.

    >>> [reference.italic for reference in cited_in("by score tests (Glas, 1998)")]
    ['Statistica Sinica, 8']
    """
    cited = sorted(full for citation, full in LITERATURE.items() if citation in text)
    return [Reference(*full.split("*")) for full in cited]
