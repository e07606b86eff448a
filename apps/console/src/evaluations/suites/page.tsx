import type { Suite } from '@cadenya/sdk';
import { Box, Chip, Text } from '@mantine/core';
import { useParams } from 'react-router';
import { useCan, useLoad } from '../../data';
import { ResourceActions } from '../../resources/actions';
import { FieldForm } from '../../resources/field-form';
import type { Field } from '../../resources/fields';
import { ResourceList } from '../../resources/list';
import { Figures } from '../../ui/bits';
import { useFilters } from '../../ui/filters';
import { counted } from '../../ui/format';
import { LoadedPage, Page, Sections } from '../../ui/page';
import { EXACT } from '../long-numbers';
import { CompareTwo, History } from '../results/history';
import { AgentLink } from '../sources';
import { Evaluate } from '../start';
import { PASS_K, nameOf } from '../words';
import { CHECK_FIELDS, IGNORED_ARGUMENTS } from './check-fields';
import { JUDGE, NeedingChecks, SUITE_FIELDS, casesOf, suites } from './kinds';

export const useSuite = (id: string) => useLoad(['suite', id], (api) => api.suites.retrieve(id, EXACT));

function Cases({ suite }: { suite: Suite }) {
  const { recordedPassK = [], needingChecks } = suite.info;
  const [filters, filter] = useFilters(['needsChecks']);
  const isFiltered = Boolean(filters.needsChecks);
  return (
    <>
      {recordedPassK.length > 0 && (
        <div>
          <Figures
            of={Object.fromEntries(
              recordedPassK.slice(0, 8).map((rate, at) => [`Recorded pass^${at + 1}`, rate.toFixed(3)]),
            )}
          />
          <Text size="xs" c="dimmed" mt={4}>
            From the scores that the cases were recorded with. {PASS_K}
          </Text>
        </div>
      )}
      <ResourceList
        kind={casesOf(suite, isFiltered)}
        isFiltered={isFiltered}
        toolbar={
          (needingChecks > 0 || isFiltered) && (
            <Chip
              size="md"
              radius="md"
              variant="outline"
              className="toggle"
              checked={isFiltered}
              onChange={(isOn) => filter({ needsChecks: isOn ? 'yes' : '' })}
            >
              Needs checks
            </Chip>
          )
        }
      />
    </>
  );
}

function SuiteView({ suite }: { suite: Suite }) {
  const {
    metadata: { id, name },
    spec,
    info,
  } = suite;
  const isReadOnly = !useCan()('objectives:manage');
  // Someone who only reads may not be allowed to list the models.
  const judge = {
    ...JUDGE,
    options: info.judgeModel ? [{ value: info.judgeModel.id, label: nameOf(info.judgeModel) }] : [],
  };
  const settings = SUITE_FIELDS.map((field) => (isReadOnly && field === JUDGE ? judge : field));
  const form = (fields: Field[]) => (
    <Box maw={640}>
      <FieldForm
        fields={fields}
        item={suite}
        isReadOnly={isReadOnly}
        reload={(api) => api.suites.retrieve(id, EXACT)}
        submit="Save"
        save={(api, body) => api.suites.update(id, body)}
      />
    </Box>
  );
  return (
    <Page
      title={name}
      about={
        <>
          {counted(info.caseCount, 'case')}
          {info.agent && ' for '}
          {info.agent && <AgentLink to={info.agent} />}
          {spec.description && ` · ${spec.description}`}
        </>
      }
      back={{ to: '/suites', label: 'Suites' }}
      badge={<NeedingChecks count={info.needingChecks} />}
      actions={
        <>
          {info.caseCount > 0 && <Evaluate variant="filled" given={{ agentId: spec.agentId, suiteId: id }} />}
          <ResourceActions kind={suites} item={suite} />
        </>
      }
    >
      <Sections
        of={{
          Cases: <Cases suite={suite} />,
          History: <History suiteId={id} />,
          Compare: <CompareTwo suiteId={id} />,
          Checks: (
            <>
              <Text size="sm" c="dimmed">
                Every case must pass these, besides its own.
              </Text>
              {form(CHECK_FIELDS)}
            </>
          ),
          Settings: form([...settings, IGNORED_ARGUMENTS]),
        }}
      />
    </Page>
  );
}

export function SuitePage() {
  const id = useParams().id!;
  return <LoadedPage query={useSuite(id)}>{(suite) => <SuiteView key={id} suite={suite} />}</LoadedPage>;
}
