import { Paper } from '@mantine/core';
import { ChevronRight, type LucideIcon } from 'lucide-react';
import { Link } from 'react-router';

interface Props {
  label: string;
  to: string;
  icon?: LucideIcon;
  tone?: 'bad' | 'warn';
  children: string;
}

/** A figure that leads to what it counts. */
export const Tile = ({ label, to, icon: Icon, tone, children }: Props) => (
  <Paper withBorder component={Link} to={to} className="tile mantine-focus-auto" data-tone={tone}>
    <span>
      {Icon && <Icon size={14} />}
      {label}
      <ChevronRight size={14} />
    </span>{' '}
    <strong>{children}</strong>
  </Paper>
);
