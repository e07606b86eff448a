export const suiteAt = (id: string) => `/suites/${id}`;

export const caseAt = (suiteId: string, id: string) => `${suiteAt(suiteId)}/cases/${id}`;

export const evaluationAt = (id: string) => `/evaluations/${id}`;

/** `against` is an evaluation whose trials of the case it can be laid beside, and `beside` the one that it is. */
export function trialAt(evaluationId: string, id: string, search: { against?: string; beside?: string } = {}) {
  const query = new URLSearchParams(Object.entries(search).filter(([, value]) => value)).toString();
  return `${evaluationAt(evaluationId)}/trials/${id}${query && `?${query}`}`;
}
