// One report of a whole cluster's work.
#pragma once

#include "campaign/cluster/cluster.h"
#include "report/report.h"

// Takes the place of the search: replays each subject's findings and sequences into the report and its folder, and adds
// up the members' counts. What goes wrong becomes the failure of that subject's attempt.
void merge_subjects(Report *report, Cluster *cluster, const CampaignOptions *options);
